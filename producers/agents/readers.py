"""The readers of the agents' transcripts."""

from .claude_code.transcript import ClaudeTranscriptReader
from .codex.transcript import CodexTranscriptReader
from .gemini.transcript import GeminiTranscriptReader

TranscriptReader = type[ClaudeTranscriptReader] | type[CodexTranscriptReader] | type[GeminiTranscriptReader]

_READERS: tuple[TranscriptReader, ...] = (
    ClaudeTranscriptReader,
    CodexTranscriptReader,
    GeminiTranscriptReader,
)
READER_OF_AGENT = {reader.agent: reader for reader in _READERS}
