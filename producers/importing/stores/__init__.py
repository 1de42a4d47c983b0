"""Reading exports, the shared file and other programs' memories, as entries to merge."""
