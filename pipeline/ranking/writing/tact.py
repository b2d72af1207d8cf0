"""Whether a matter is grave or a setback, and what may not be said of a grave one. Word lists decide."""

import re

from pipeline.turns import Turn

_GRAVE = re.compile(
    r"(?i)\b(?:died|dies|dead|death|dying|kill|fatal|murder|suicide|drown|perish|funeral|passed away|victim|"
    r"casualt|injur|wounded|cancer|tumou?r|leuk|lymphoma|dementia|alzheimer|stroke|terminal(?:ly)? ill|"
    r"diagnos|disease|illness|epidemic|pandemic|outbreak|miscarr|overdose|coma\b|earthquake|tsunami|hurricane|flood|"
    r"wildfire|famine|disaster|crash|collapse|explosion|destroy|homeless|wars?\b|genocide|massacre|bomb|shooting|"
    r"attack|abuse|slave|refugee|laid off|lay(?:ing|s)? ?offs?|redundan|lose their|lost (?:their|his|her|my)|"
    r"bankrupt|evict|malignant|no cure|not save|none survived|sank|accident|landslide|hospice|bereave|"
    r"starv|extinct|poverty|stabb|assault|kidnap|tortur|hostage|poison|amputat|paralys|stillborn|orphan|widow|"
    r"mourn|grie[fv]|tragic|tragedy|avalanche|tornado|cyclone|drought|derail|capsiz|blaze|burn(?:ed|t) down|"
    r"plague|cholera|malaria|chemo|heart attack|intensive care|in hospital|hospitali[sz]ed|euthan|holocaust|"
    r"(?:claimed|cost|took|lost) \w+(?:[ ,]\w+){0,2} lives|did(?: not|n't) survive|"
    r"never (?:found|recovered|woke)|"
    r"job (?:cuts|losses)|cut \d[\d,]* jobs|put (?:down|to sleep)|"
    r"furious|angry|fed up|sick of|complain|unacceptable|ridiculous|"
    r"disgrace|useless|outrageous|terrible|awful|worst)"
)
_TACTLESS = re.compile(
    r"\b(?:happ(?:y|ily)|luck(?:y|ily)|thankfully|fortunately|glad|delight\w*|lovely|love|wonderful\w*|great|"
    r"glorious|splendid|marvellous|brilliant\w*|excellent|fantastic|superb|amazing\w*|generous|handy|"
    r"mighty|grand|welcome|nice|fun|enjoy\w*|cheer\w*|cheeky|sneaky|little|whopping|yep|nope|ta-da|drumroll|"
    r"hooray|wow|good news|measly|mere|boring|dull|dreary|tiresome|tedious|annoying\w*|silly|stingy|"
    r"meagre|paltry|underwhelm\w*|\w*impress\w*|exciting|nothing special|big deal|nuisance|lousy|"
    r"folks|my friend|psst|aha|ooh|whoops|cool|trusty|guess what|plot twist|spoiler|you bet|a whole \d+|"
    r"pesky|rest assured|relax|don't worry|ador\w+|terrific|fabulous|magnificent|gorgeous|beautiful|charming|"
    r"fans?|fond|joy|gem|treat|smile|pleas(?:ed|ant|ure)|thrill\w*|excited|admire|rooting|rejoice|bravo|bow|"
    r"hats off|applause|good old|i (?:still |do |really )?like|fine|hello|righto|gossip|trivia|beans|tut|"
    r"oops|uh-oh|naughty|rascal|scamp|fancy|gosh|cold|tired|weary|bore[sd]?|yawn|letdown|overrated|dislike|"
    r"nerves|irritat\w+|fed up|sick of|blasted|wretched|chore|patience|hopeful|high hopes|"
    r"hope (?:he|she|they|it)|hoping for|justice|at peace|surprisingly|believe it or not|oddly|eek|"
    r"ta da|woohoo|racked|stuck with|you checked|you found out)\b|!"
)
_SETBACK = re.compile(
    r"(?i)\b(?:no|not|cannot|never|none|without|fell|falls?|dropped|shr[au]nk|declined|lost|loss\w*|fail\w*|"
    r"clos(?:ed|ing|ure)|shut|cancel\w+|delay\w*|late|postponed|broke\w*|damaged|stolen|missed|sold out|"
    r"banned|recall\w*|cuts?|fined|goe?s? up|going up|out of (?:stock|order))\b|n't"
)


def is_grave(turn: Turn) -> bool:
    """Whether death, illness, disaster or a complaint is spoken of."""
    return bool(_GRAVE.search(" ".join((*turn.knowledge, *turn.context[-1:]))))


def is_tactless(text: str, turn: Turn) -> bool:
    """Whether it adds cheer, a sneer or an exclamation to a grave matter."""
    given = set(_TACTLESS.findall(" ".join((*turn.knowledge, *turn.context)).lower())) - {"!"}
    return is_grave(turn) and bool(set(_TACTLESS.findall(text.lower())) - given)


def is_setback(statement: str) -> bool:
    """Whether it tells of a lack, a fall or a delay, which a style should not greet as it does good news."""
    return bool(_SETBACK.search(statement))
