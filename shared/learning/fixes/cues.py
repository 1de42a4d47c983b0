"""What marks an error in any tool's output: a place, a severity, a code or a word of complaint."""

import re

# That something is absent is about its very name, so no other name has the same remedy.
ABSENT = re.compile(
    r"no such|not (?:be )?found|notfound|not (?:defined|declared|installed|set|exist)|no rule to|unbound"
    r"|(?:cannot|can't|could ?n[o']t|unable to) (?:find|locate|import|load|resolve|open)|is missing"
    r"|no (?:module|method|member|field|attribute|package)|missing (?:script|module|dependenc|file)"
    r"|(?<!ly ')undefined(?!')|undeclared|unresolved|unknown (?:type|field|name)|implicit declaration",
    re.IGNORECASE,
)
COLOUR = re.compile(r"\x1b(?:\[[0-9;]{0,20}[A-Za-z]|\(B)")
_CODE = r"(?: ?\[[\w/-]{1,40}\]| [A-Z]{1,6}\d{3,5}| \d{4} \(\w{5}\)| \([^()]{1,50}\))?"
_SEVERITY = rf"(?:(?:fatal|Fatal|Parse|syntax) )?(?:error|Error|ERROR){_CODE}"
PATH = r"(?:[A-Z]:)?[\w./\\@~+-]{1,300}\.[a-zA-Z]{1,6}"
START = re.compile(
    r"(?<![\w./\\:@~-])(?:"
    rf"(?P<file>{PATH})(?:(?P<column>:\d+:\d+(?::| -)|\(\d+,\d+\):|:\[\d+,\d+\])|:\d+:) "
    rf"(?:{_SEVERITY}(?::| -) |(?P<mild>warning|note|help|info){_CODE}: )?"
    r"|(?P<exception>(?:\w{1,40}(?:\.|::)){0,8}[A-Z]\w{0,60}(?:Error|Exception)"
    r"|(?:[a-z]\w{0,40}\.){1,8}(?:errors?|exceptions?|exc)\.[A-Z]\w{2,60})(?: \[\w{1,50}\])?(?::(?: |$)|\) )"
    r"|(?:--- FAIL: |FAILED [\w./\\-]{1,300}::|(?:FAIL|ERROR): (?=test)|test (?=\S+ \.\.\. FAILED))"
    r"(?P<test>[\w:.]{1,200})|(?:● (?!Console|Test suite)|rspec \S{1,300} # |FAIL +\S+ > )(?P<described>)"
    r"|(?P<panic>panic: (?:runtime error: )?|panicked at \S{1,300}(?: |$))|(?P<listed>\d+:\d+ +error +)"
    r"|(?P<coded>^(?=[A-Z]{1,4}\d{3,4} [\[`A-Z]))|Error at (?P<script>[^\s:]{1,300}):\d+[^:]{0,60}:(?: |$)"
    rf"|(?:{_SEVERITY}|fatal|FATAL|Error response from daemon|^E):\s|^E {{2,}}(?=assert )"
    r'|npm (?:ERR!|error) |\[ERROR\] |ERROR (?!Run with)|level=(?:error|fatal) msg="'
    r"|\*{2,3} (?!\([\w.]+Error))"
)
# A trailer counts errors, gives a status or points elsewhere. The cause is on another line.
TRAILER = re.compile(
    r"\b(?:^usage:|(?<!port )\d+ (?:errors?|problems?|issues?|failures?|failed|offen[cs]es?)\b"
    r"|exit(?:ed)? (?:with )?(?:status|code)|\d+ exit status|see (?:above|below|also)|to re-?(?:run|enable)"
    r"|(?:build|compilation|task|tests?|command|job) (?:failed|failure|terminated|error)\W*(?:$|, )|` failed"
    r"|for more (?:info|detail)|complete log|errors occurred|\] Error \d+$|warnings? (?:found|being)"
    r"|previous error|abort(?:ing|ed)|(?-i:FAILED)$)",
    re.IGNORECASE,
)
# Wordings that no one uses but a tool.
PHRASE = re.compile(
    r"\b(?:undefined(?:: | \(type | reference to | method | local variable )|no module named "
    r"|cannot find (?:module|name|package|symbol|crate) ?|cannot (?:import name|read propert|load such file)"
    r"|no required module provides |could not find a version |no matching distribution |multiple definition"
    r"|no rule to make target |address already in use|no such (?:table|column): |unresolved import "
    r"|command not found|(?-i:E(?:CONN[A-Z]+|ADDR[A-Z]+|ACCES|RESOLVE|MFILE|NOSPC|NOTFOUND|PERM)\b))",
    re.IGNORECASE,
)
COMPLAINT = re.compile(
    r"\b(?:^error \w+ed|error while|can ?not|(?:can|do|wo)n?'t|could ?n[o']t|failed|unable to|no such"
    r"|not (?:found|allowed|supported|set|defined)|(?:is|are|does|must|has|did) not?|unknown|unrecognized"
    r"|unexpected|invalid|illegal|undefined|missing|denied|refused|rejected|unsupported|violates|exclude all"
    r"|already (?:exists|in use)|requires|out of date|needed|no matches found|parse error|expired|exceeded"
    r"|locked|mismatch|incompatible|unauthorized|read-only|bad \w+|required|disabled|exhausted|forbidden"
    r"|too (?:many|few|long|large|old)|no \w+(?: \w+)? (?:found|specified|given|attribute))\b",
    re.IGNORECASE,
)
MACHINE_MADE = re.compile(r"""\S: \S|(?<!\w)['"`‘][^'"`’]{1,120}['"`’]|\w \([\w -]{3,30}\)$""")
AFTER_A_FILE = re.compile(r"^(?:[^\s/.]{0,200}[/.]\S{0,200}: ){1,3}(?=\S+ \S+ \S)(?![Nn]o such)")
CONTINUED = re.compile(r" {7,12}(?!at |from )(\w[^=|(){}]{0,60})$")  # a message that was wrapped
BULLET = re.compile(r"^ {2,8}[-*] ")
SENTENCE = re.compile(r"(?:[A-Za-z]+ ){3}[^=;{}]*$")
SPEAKER = re.compile(r"\b(?:I|[Ww]e|[Mm]y|our)\b")
EXPECTATION = re.compile(r"\b(?:want|expected|got|should|failed|error|not|mismatch)\b", re.IGNORECASE)
ASSERTS = re.compile(r"assert|expect\(", re.IGNORECASE)
HARMLESS = re.compile(
    r"\s*(?:-(?!-\w)|[+#>=|]|//|\$ |\d+ +[|+~-]|ok\s|at |from |(?:hint|usage|note|help|tip):"
    r"|(?-i:To|Try|Please) |[\d/: .TZ-]{8,30}[ID]|(?:[^:]{0,200}:){0,3}[\W\d]{0,30}(?:warn|deprecat))"
    r"|.*(?:[{;,]$| := |\w=\"|\b(?:t|fmt|errors|log|console)\.\w+\()",
    re.IGNORECASE,
)
LEAD_IN = re.compile(
    r"^\s*(?:(?:how|why|what|i|we|i'm|help|getting|seeing|got|fix|any)\b.{0,60}?"
    r"(?:\b(?:fix|solve|resolve|get|getting|got|see|seeing|causes?|with|says?|hit)\b|:)"
    r"(?: (?:this|the|an?) error)?|fix|getting|seeing|got):? |^\[[\w:.-]{1,40}\] |^E {2,}",
    re.IGNORECASE,
)
SHELL = re.compile(r"^(?:\S+: line \d+|\S+\.sh: \d+|\(eval\):\d+|(?:/\S+/)?-?(?:ba|z)?sh(?::? ?\d+)?): ")
NO_COMMAND = re.compile(
    r"(?<![\w./-])(?:(?:zsh|\(eval\))[:\d]*: command not found: ([\w./-]{1,80})"
    r"|([\w./-]{1,80}): command not found|sh: \d+: ([\w./-]{1,80}): not found)"
)
END = re.compile(r"\?(?:\s|$)|\s+at \w\S{0,200} ?\(\S{0,300}:\d|\s+Require stack:| --> |\s\^| \[\S+proj\]")
WHERE = re.compile(r",? (?:\w+ed )?(?:(?:at|in) \S{1,300}?(?: on line | line |:)|(?:at|on) line )\d+\b.*")
CODE_IN_LABEL = re.compile(r"\[([\w/-]{1,40})\]:| ([A-Z]{1,6}\d{3,5}):")
CODE_AFTER = re.compile(r"\s+\[(?:(?:-Werror[=,])?(?:-W)?(?<!\[)([\w+=-]{3,50})|([a-z-]{3,50}))\]$")
RULE_AFTER = re.compile(
    r"(?<!\bin) \((?P<rule>[a-z][a-z0-9_-]{2,40})\)(?=$|[ ?\t])(?!.* \([a-z][\w-]{2,40}\)$)"
    r"| \[(?P<styled>[A-Z]\w{3,40})\]$"
    r"|\s\s+(?P<listed>@?[a-z]+(?:[/-][a-z]+)*)$"
)
RULE_BEFORE = re.compile(r"(?:[CWE]: (?:\[\w+\] )?)?\(?([A-Z]{1,4}\d{3,4}|[A-Z]\w+/\w+)[:)]? ")
RULE_BELOW = re.compile(r"#\[(?:allow|deny|warn)\((?:\w+::)?(\w+)\)\]|index\.html#(\w+)")
SUB_RULE = re.compile(r"[a-zA-Z][\w-]{2,40}(?=: )")
PLACE_BELOW = re.compile(rf"\s*--> ({PATH}):\d")
DETAIL = re.compile(r"\^ (?!-)(\w.*)|^[ |]*\|[ |]+([a-z].*)|\b(?:symbol|reason): +(.*)", re.MULTILINE)
RUBY_CLASS = re.compile(r"(?:.{0,300}:in [`'][^']{0,80}': )?(.*) \((?:\w+::)*([A-Z]\w+)\)$")
UNKNOWN_NAME = re.compile(r"undefined|not defined|no such file|implicit decl", re.IGNORECASE)  # not a style
SHOWS_SOURCE = re.compile(r" {0,8}\d* {0,4}\|(?: (?!ERROR)|$)|[> ]\s+(?:except|raise|class) ")
WARNING = re.compile(r"(?<!\S)warning(?=:| \w+\d:| ?\[)")
STRICT = re.compile(r"-Werror specified|warnings?.(?:are |being )?(?:treated )?as.errors", re.IGNORECASE)
