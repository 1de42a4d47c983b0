"""Reading plain text: terms, entities, sentences, shell commands, times and excerpts."""
