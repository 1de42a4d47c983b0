"""The pages. All that a page shows follows from its URL."""

from . import finding, memories, project, sessions

PAGE_ROUTERS = (project.routes, finding.routes, memories.routes, sessions.routes)
