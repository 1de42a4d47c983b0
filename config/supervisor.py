"""The supervisor configuration.

Its paths are relative to the run folder, and its programs come from the environment, so that
no character in a user's path can be read as configuration.
"""

from collections.abc import Sequence

from ..shared.model.stages import Stage
from .membership import STORE_STAGES, StackPart
from .settings import Settings

SUPERVISED_VARIABLE = "AFTERWORD_RUN_SUPERVISED"  # set only for supervisor and its children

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
_PROGRAM = """
[program:{name}]
command={command}
process_name={name}-%(process_num)d
numprocs={size}
priority={priority}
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
    "%(ENV_AFTERWORD_RUN_RQ)s worker {name} --config afterword.workers.rq_settings --serializer json --quiet"
    " --worker-class afterword.workers.{name}.{worker}"
)
_NO_POOLS = (Stage.INTAKE, Stage.QUERY, StackPart.RELAY)


def pool_sizes(settings: Settings, parts: Sequence[StackPart]) -> dict[str, int]:
    """Returns the number of processes for each program that these parts consist of."""
    sizes: dict[str, int] = {
        Stage.SCRUB: settings.scrub_workers,
        Stage.DEDUP: settings.dedup_workers,
        Stage.EMBED: settings.embed_workers,
    }
    running = {*parts, *(STORE_STAGES if StackPart.STORE in parts else ())}
    return {str(name): sizes.get(name, 1) for name in (*Stage, StackPart.RELAY) if name in running}


def supervisor_config(settings: Settings, pools: dict[str, int], *, with_redis: bool) -> str:
    rotation = {"max_bytes": settings.log_max_bytes, "backups": settings.log_backups}
    programs = []
    if with_redis:
        # Named as a plain argument, its whole path would be read as a pattern, which a `[` in it would spoil.
        redis = "%(ENV_AFTERWORD_RUN_REDIS)s --include redis.conf"
        programs += [_PROGRAM.format(name="redis", command=redis, size=1, priority=1, **rotation)]
        programs += ['environment=LC_ALL="C"\n']  # since 7.2 it exits if the user's locale is not installed
    for name, size in pools.items():
        if name in _NO_POOLS:
            command = f"%(ENV_AFTERWORD_RUN_PYTHON)s -m afterword.workers.{name}"
        else:
            command = _POOL.format(name=name, worker=f"{name.title()}Worker")
        programs += [_PROGRAM.format(name=name, command=command, size=size, priority=10, **rotation)]
    return _SUPERVISOR.format(stages=",".join(pools), **rotation) + "".join(programs)
