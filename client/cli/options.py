"""The arguments and options that several commands take."""

from typing import Annotated

from typer import Argument, Option

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
ProjectOption = Annotated[
    str | None, Option("--project", help="The project's name. Default: the current folder's project.")
]
AllProjects = Annotated[bool, Option("--all-projects", help="Look in every project.")]
Id = Annotated[str, Argument(metavar="ID")]
Since = Annotated[str | None, Option(help="A date or time, 7d, yesterday, 'last week'.")]
Until = Annotated[str | None, Option(help="The same; a day or period is included.")]
DryRun = Annotated[bool, Option("--dry-run", help="Report, but change nothing.")]
OnlyProject = Annotated[str | None, Option(help="Only this project. Default: all.")]
