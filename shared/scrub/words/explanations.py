"""The words by which a label, a command or a file's name explains a random string as a hash or an id."""

from ..spans import regex
from .identifiers import split_words, word_set

# These words name something that is random and no secret.
ID_WORDS = word_set(
    "address blake blob build cert certificate challenge checksum checksums cid commit commits container "
    "crc cuid cursor digest digests etag fingerprint gist guid hash hashes head id identifier ids "
    "image integrity kid ksuid md nanoid nonce objectid oid pub pubkey public publishable recipient ref "
    "request rev revision run serial session sha shas shasum sid sig signature slug span sum thumbprint "
    "trace transaction tree tx txid uid ulid uuid version wallet"
)
# In a command, these are verbs or programs.
_ASKED_FOR = ID_WORDS - word_set("build container head image md request run tree") | {"prefetch", "prune"}
# These hold hashes, public keys or pictures by design.
_GENERATED_FILE = (
    r"(?i)(?:\.(?:lockb?|asc|crt|cer|map|svg|ipynb)|[.-]lock\.\w+|\.min\.\w+|known_hosts"
    r"|authorized_keys)(?![\w.])"
)
_PRINTS_HEX = (
    r"\b(?:git|gh|hg|jj|svn|nix|ctr|crictl|hexdump|od|xxd)\b|\b(?:docker|podman|nerdctl|buildah)\b"
    r"(?!.* exec )|HEAD|sum\b|dgst|md5|hashlib"
)
_READ_LENGTH = 600  # characters of a request


def explains_ids(request: str) -> bool:
    """Tells whether a command, a tool's name or a path asks for hashes, ids or public keys."""
    # `--project-id X` says what goes in, and nothing of what comes out.
    request = regex(r"(?<!\S)--\w[\w-]*+(?==| [^-|])").sub("", request[:_READ_LENGTH])
    if regex(r"\b(?:docker|podman) \w+ create\b").search(request):
        return True
    return bool(_ASKED_FOR.intersection(split_words(request)) or regex(_GENERATED_FILE).search(request))


def explains_hex(request: str) -> bool:
    """Tells whether a bare hexadecimal string is what one would expect of a command."""
    return regex(_PRINTS_HEX).search(request[:_READ_LENGTH]) is not None
