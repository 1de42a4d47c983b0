"""The table of commands, in the order and the groups of `afterword --help`.

A command's code is imported only when it is run, so that each pays for its own imports alone.
"""

from typing import NamedTuple


class Command(NamedTuple):
    name: str
    code: str  # MODULE:NAME in this package, of a function, or of a Typer that has commands of its own
    summary: str  # one sentence for the list of commands; the code's docstring is its own help
    takes_any_text: bool = False  # its text may begin with a dash, as in `afterword search -x`


GROUPS = {
    "Every day": (
        Command("search", "searching:search", "Search memories and past sessions.", takes_any_text=True),
        Command("remember", "memory:remember", "Save a memory.", takes_any_text=True),
        Command("list", "finding:list_records", "List a project's memories, newest first."),
        Command("show", "finding:show", "Show records in full, with where they came from."),
        Command("edit", "memory:edit", "Change a record's text, or move a memory.", takes_any_text=True),
        Command("forget", "memory:forget", "Remove records, a session or a project."),
        Command("recap", "history:recap", "Tell what was done, decided and left open, by day."),
        Command("ui", "ui:ui", "Open the memory in your browser."),
    ),
    "Setting up": (
        Command("demo", "demo:demo", "Watch Afterword work, in a throwaway home."),
        Command("setup", "wiring:setup", "Connect your coding agents to Afterword."),
        Command("import", "importing:import_paths", "Bring in past sessions, commits or other memories."),
        Command("doctor", "wiring:doctor", "Check that it all works, and say how to repair it."),
        Command("model", "models:model", "Switch the model, as for languages other than English."),
        Command("completion", "completion:completion", "Print the set-up for Tab completion in a shell."),
        Command("uninstall", "wiring:uninstall", "Disconnect your agents, and keep the data."),
    ),
    "Looking into the past": (
        Command("blame", "history:blame", "Tell the story behind a file or one of its lines."),
        Command("timeline", "finding:timeline", "Show what happened just before and after a record."),
        Command("related", "finding:related", "Show records about the same files, commands or errors."),
        Command("profile", "learning:profile", "Show a project's usual commands, files and rules."),
        Command("documents", "memory:documents", "List the knowledge base's files that a project sees."),
        Command("projects", "projects:app", "List the projects, and change what belongs to which."),
    ),
    "Looking after what is learned": (
        Command("review", "learning:review", "List the memories that need your decision."),
        Command("confirm", "learning:confirm", "Vouch for records, so that they are current."),
        Command("archive", "learning:archive", "Take records out of results, but keep them."),
        Command("pin", "learning:pin", "Keep records from fading or being replaced."),
        Command("judge", "learning:judge", "Say if a sentence sounds lasting.", takes_any_text=True),
        Command("consolidate", "learning:consolidate", "Learn from new activity now."),
        Command("refine", "refining:refine", "Have a language model word what was learned."),
    ),
    "Steering what agents are told": (
        Command("why", "serving:why", "Show what a prompt would bring, and why.", takes_any_text=True),
        Command("trigger", "serving:trigger", "Set the tool calls that bring a memory."),
        Command("rate", "serving:rate", "Say whether memories helped."),
        Command("pause", "serving:pause", "Switch off capture and injection for a while."),
        Command("resume", "serving:resume", "End a pause."),
        Command("stats", "serving:stats", "Show what was served, and how often it was of use."),
    ),
    "Sharing and keeping safe": (
        Command("share", "sharing:share", "Write memories to a file for the repository."),
        Command("export", "portability:export", "Write everything out, as JSON lines or Markdown."),
        Command("backup", "backups:backup", "Copy the store and the settings into one file."),
        Command("restore", "backups:restore", "Replace the store with a backup."),
        Command("salvage", "backups:salvage", "Save all that can be read of a damaged store."),
    ),
    "Running the stack": (
        Command("status", "stack:status", "Show the state and the backlog of each stage."),
        Command("up", "stack:up", "Start the stack, or restart it with new settings."),
        Command("down", "stack:down", "Stop the stack."),
        Command("drain", "stack:drain", "Wait until everything is stored, indexed and embedded."),
        Command("reindex", "operations:reindex", "Build both indexes anew from the store."),
        Command("set-aside", "operations:set_aside", "List what could not be processed, and why."),
        Command("retry", "operations:retry", "Process again what was set aside."),
        Command("metrics", "operations:metrics", "Print the stack's figures for Prometheus."),
        Command("mcp", "mcp_server:mcp", "Serve the memory tools to an agent."),
    ),
}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}
