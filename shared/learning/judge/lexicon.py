"""Classes of English words and phrases, so that what is learned of one member holds for the rest."""

_WORDS = {
    "ALWAYS": """always never whenever every usually normally typically generally regularly habitually daily
        weekly monthly nightly yearly annually rarely exclusively everywhere wherever ever consistently
        mondays tuesdays wednesdays thursdays fridays saturdays sundays weekends weekdays mornings""",
    "MUST": """must mustnt required requires mandatory forbidden banned prohibited allowed policy convention
        rule enforced standard""",
    "NOW": """today tonight yesterday tomorrow currently earlier later soon still again already moment
        temporarily recently lately ago atm rn yet""",
    "LIKE": """prefer prefers preferred preference favorite favourite hate hates dislike dislikes love loves
        likes enjoy enjoys favors favours despise despises detest detests""",
    "CHOSE": """decided decision chose chosen picked settled agreed switched migrated adopted standardized
        standardised opted rejected abandoned deprecated selected committed""",
    "LEARNED": """learned learnt lesson discovered realized realised gotcha caveat workaround trick pitfall
        takeaway beware culprit silently caused causes""",
    "BECAUSE": "because since otherwise unless cause cos bc",
    "KIN": """wife husband partner spouse daughter son kids children sister brother mother father mom mum dad
        parents dog cat manager boss girlfriend boyfriend fiance grandmother grandfather""",
    "SELF": """allergic allergy intolerant vegetarian vegan diabetic colorblind born birthday anniversary
        married live lives speak speaks name named graduated degree timezone pronouns""",
    "USER": "user users client customer",
    "SYSTEM": """staging production prod ci repo project codebase monorepo backend frontend server database
        cluster bucket service pipeline team company app""",
    "SETTING": """port url host hostname endpoint region timeout limit version credentials config configured
        variable stored located hosted deployed domain default""",
    "USE": "use uses avoid stick treat",
    "DO": """add fix update create remove delete rename refactor implement write check review look show list
        find explain run rerun try commit push pull merge rebase revert open close change move replace make
        generate summarize summarise translate investigate debug continue undo print give tell send draft
        bump install build help split extract convert clean start stop restart read compare verify""",
    "HEDGE": """think guess maybe probably perhaps seems seem seemed wonder wondering suppose suspect
        apparently possibly honestly imo kinda feel feels believe reckon considering thinking""",
    "JUDGING": """great good nice cool awesome amazing terrible awful ugly beautiful boring interesting weird
        overrated underrated fine best worst fun funny neat elegant annoying strange odd perfect""",
    "MOOD": "tired hungry sleepy bored busy excited exhausted sick cold stressed confused stuck late",
    "PROGRESS": """running failing passing passed failed finished done completed loading building working
        waiting broken green started deploying compiling down""",
    "SOCIAL": """hi hello hey thanks thank thx bye goodbye sorry ok okay yes yeah yep nope sure lol haha hmm
        oh ah wow oops cheers""",
    "LETS": "lets please pls",
    "AM": "im ive id ill weve youre thats theres",
}
CLASS_OF_WORD = {word: name for name, words in _WORDS.items() for word in words.split()}

_PHRASES = {
    "ALWAYS": """from now on, going forward, in future, in the future, by default, as a rule, in general,
        any time, each time, at all times, no longer, anymore, in this repo, in this project,
        in this codebase, where possible, before committing, before pushing, before merging""",
    "NOW": """right now, for now, this time, this morning, this afternoon, this evening, this week,
        last night, this weekend, i just, we just, just now, so far, about to, in a minute, in a bit""",
    "CHOSE": "went with, going with, go with, moved to, instead of, rather than, in favor of, in favour of",
    "LEARNED": "turns out, turned out, root cause, the fix, found that, the hard way, watch out, the problem",
    "LIKE": "i like, id rather, cant stand, a fan of, dont like, call me",
    "POINTING": "this, these, those, here, above, that one",
    "REQUEST": "can you, could you, can we, could we, would you, id like, i want, i need, we need",
    "OURS": "our, we, us",
}
PHRASES = {name: tuple(map(str.strip, phrases.split(","))) for name, phrases in _PHRASES.items()}
