"""The supervisor configuration.

Its paths are relative to the run folder, and its programs come from the environment, so that
no character in a user's path can be read as configuration.
"""

from ..shared.keys import Stage
from .settings import Settings

_SUPERVISOR = """\
; Written at every start; changes are lost.
[supervisord]
directory=.
pidfile=supervisord.pid
logfile=../logs/supervisor.log
logfile_maxbytes={max_bytes}
logfile_backups={backups}
childlogdir=../logs
umask=077

[group:workers]
programs={stages}
priority=10
"""

# An RQ worker exits 0 after losing Redis, hence autorestart=true. With startsecs=0 no program is ever
# given up on. Redis has the lowest priority, so it starts first and stops last.
# Workers stop together, by a signal that RQ does not catch: its own shutdown can hang when another
# thread takes the signal, and every stage survives being cut short.
_PROGRAM = """
[program:{name}]
command={command}
process_name={name}-%(process_num)d
numprocs={size}
priority={priority}
stopsignal={signal}
autorestart=true
startsecs=0
stopwaitsecs=5
stopasgroup=true
killasgroup=true
redirect_stderr=true
stdout_logfile=../logs/{name}-%(process_num)d.log
stdout_logfile_maxbytes={max_bytes}
stdout_logfile_backups={backups}
"""

_POOL = (
    "%(ENV_AFTERWORD_RUN_RQ)s worker {stage} --url unix://?path=redis.sock --serializer json --quiet"
    " --worker-class afterword.workers.{stage}.{worker} --maintenance-interval 120 --worker-ttl 135"
)


def pool_sizes(settings: Settings) -> dict[Stage, int]:
    return dict.fromkeys(Stage, 1) | {
        Stage.SCRUB: settings.scrub_workers,
        Stage.DEDUP: settings.dedup_workers,
        Stage.EMBED: settings.embed_workers,
    }


def supervisor_config(settings: Settings) -> str:
    rotation = {"max_bytes": settings.log_max_bytes, "backups": settings.log_backups}
    # Named as a plain argument, its whole path would be read as a pattern, which a `[` in it would spoil.
    redis = "%(ENV_AFTERWORD_RUN_REDIS)s --include redis.conf"
    programs = [_PROGRAM.format(name="redis", command=redis, size=1, priority=1, signal="TERM", **rotation)]
    for stage, size in pool_sizes(settings).items():
        if stage in (Stage.INTAKE, Stage.QUERY):
            command = f"%(ENV_AFTERWORD_RUN_PYTHON)s -m afterword.workers.{stage}"
        else:
            command = _POOL.format(stage=stage, worker=f"{stage.title()}Worker")
        programs.append(
            _PROGRAM.format(name=stage, command=command, size=size, priority=10, signal="HUP", **rotation)
        )
    return _SUPERVISOR.format(stages=",".join(Stage), **rotation) + "".join(programs)
