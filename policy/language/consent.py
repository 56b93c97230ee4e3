"""The check that a yes has nothing attached.

The tagger says whether a message agrees. This is a second lock, built the other way round: a clause
that is not known to be harmless withholds consent, and the bot asks again.
"""

import re

from rapidfuzz import process
from rapidfuzz.distance import OSA

from policy.language.words import BLANK, listed, phrase

_ORDER = (
    "ahead|proceed|confirm(?:ed|ing)?|book|buy|purchase|reserve|finali[sz]e|submit|complete|lock|go for it"
    "|(?:do|take|get|grab|order|place|send) (?:it|that|them|those|these)|make it (?:so|happen)|put it through"
    "|(?:make|place) the (?:order|booking|reservation)"
)
_REAL_YES = phrase(
    rf"{_ORDER}|y+e+s+|y+e+a+h*|y+e+p+|y+u+p+|ya+h?|ye+h?|y|yse|yas+|yess?ir|aye|si|sure|correct|agreed?"
    "|accept|approved?|absolutely|definitely|certainly|affirmative|course|deal|sold|means|bet|green light"
    "|(?:thats|is|are|all|looks) right|please|lets go|im in|i want (?:it|that|them)|i do|i would"
)
YES = phrase(
    rf"{_REAL_YES.pattern}|o+k+a*y*|okie|okey|k+|alrighty?|right|accept(?:ed|able)|exactly|indeed"
    rf"|totally|fine"
    "|good|great|perfect(?:ly)?|excellent|awesome|cool|lovely|wonderful|fantastic|terrific|brilliant|nice"
    "|sweet|super|amazing|ideal|done|works?|suits?|suitable|continue|order|do|go|take|get|got"
    "|thats (?:the )?it"
    "|im down|bingo|true|spot on|lgtm|all set|huh|mhm|roger|what i (?:want|wanted|need|needed|said|asked)"
    "|100 %|[👍👌✅✔☑🙌💯🆗]"
)
_HARMLESS = frozenset(
    listed(
        "i id im ill ive we wed well were me my us our you youve youre your it its itll that thats thatll "
        "thatd this these those them they theyre the a an all everything is are am be been was will would "
        "can should s looks look looking sounds sound seems seem to for at on in of with and so then now "
        "just very really much quite pretty most too also thanks thank thx ty cheers lot appreciate "
        "appreciated lets let want wanted wanna need needed like love ready happy glad excited have has "
        "what said asked by as thing stuff job tickets seats seat people booking reservation details "
        "information info summary time showtime show showing screening date day movie film theater theatre "
        "cinema name total price plan place make see watch away pick select choose grab run try there here "
        "sir maam mate man dude buddy friend oh ah uh yay woohoo hell heck dokie dokey doke checks out both "
        "fits schedule exact same gladly kindly forward help helpful bye goodbye hi hello again already "
        "roll rock does ever finally"
    )
)
_MARKS = re.compile(rf"[{BLANK}.,!;:'\"()*+\-😀😃😄😁😊🙂☺😍🥰🤩😎🥳🎉🍿🎬🎟🎥🙏❤♥✨🔥👏]")
_IDIOMS = phrase("why not|no (?:problem|worries|changes?)|nothing to change")
_EAGER = phrase("(?:cant|cannot|can not) wait|before i change my mind")
# Harmless words that together are a question, a delay, sarcasm, one more person or a polite no.
_DOUBTS = phrase(
    r"(?<!that )(?<!this )(?:is|are|was|can|will|would|should|does) (?:it|that|this|you|i|we|they|there)"
    r"|(?:^|[,.!] |(?:yes|yeah|ok|okay|and|so) )(?:is|are|was|will|would|have|does) (?:the|my|all|you|§)"
    r"|do (?:you|i|we|they)|what (?!i |we |a )\w+|what$|^huh|[,.!] huh|^well(?! take)"
    r"|\. \. \.|: (?:- )?\(|^ya?e?a?h? (?:, )?(?:sure (?:, )?)?right(?: [.!])*$"
    r"|let (?:me|us) (?:see|look|just)|(?:ill|well|lets) see(?: [.!])*$|(?:ill|i will) (?:be|have to|look)"
    r"|(?:im|were|i am|we are) (?:good|fine|ok|okay|done|alright|all good|out)|too much"
    r"|so (?:thats|its|it is|that is|§)"
    r"|thats a lot|should be|just looking|need (?:to|a|time|help)(?! book| buy)|try again"
    r"|(?:book|buy|do|get) (?:it|them|tickets) (?:there|at the|on my|on the)|good (?:try|thing)|nice try"
    r"|(?:want|need|like|show|see|get|send)(?: me)? (?:the |a )?(?:details|information|info|summary"
    r"|total|price)"
    r"|(?:me|us|friend|mate|buddy|§) (?:too|also|as well)|(?:and|also) (?:for )?(?:me|us|(?:my"
    r"|a) (?:friend|mate))"
    r"|(?:my|our) \w+ (?:will|can|would) (?:book|buy|get|do)|same (?:for|again|on)"
    r"|(?:ill|i will|well|we will) confirm|§ (?:ill|i will|well)|(?:ill|i will|well) \w+ (?:it|them) §"
)
_THANKS_FOR = phrase(
    r"(?:thanks?|thx|ty|cheers)(?: you)?(?: so much| very much| a lot)? for|helpful|appreciate"
)
# Beside a real yes, a clause may hold any words if it is plainly glad, hurried or grateful...
_GLAD = phrase(
    r"love[sd]?|loving|adore|thrill\w*|excit\w*|delight\w*|happy|pleased|chuffed|stoked|pumped|hyped|ecstatic"
    r"|buzzing|psyched|over the moon|forward to|(?:waiting|dying|wanting)(?: \w+){0,2} to see|treat|fun|blast"
    r"|birthday|anniversary|surprise|made my|star|lifesaver|gem|legend|best|brilliant|great|good|lovely"
    r"|amazing"
    r"|awesome|nice|easy|enjoy\w*|sorted|quick(?:ly)?|hurry|rush|fast|asap|sells? out|sold out|gone"
    r"|before (?:some\w+|any\w+|they|it|the seats|we miss)|while there|thanks?|cheers|appreciate\w*|obliged"
)
# ...and has no refusal, condition, question, delay, change, number or further person in it.
_STRINGS = phrase(
    r"no|not|never|\w*(?:do|does|did|is|are|was|ca|wo|would|could|should|have|has)nt|cannot|but|though"
    r"|although"
    r"|if|unless|provided|providing|assuming|long as|once|when|until|till|after|first|only|except|or|\?"
    r"|maybe|perhaps|might|probably|guess|think|hope|wish|would|id|wed|could|should|need|needs|must|ill"
    r"|i will"
    r"|later|tomorrow|next|soon|yet|wait|hold|hang|check|ask|question|tell|told|how|where|which|who|why"
    r"|too|also|well|plus|add|another|extra|more|less|fewer|come|comes|coming|join\w*|bring\w*|includ\w+"
    r"|different|other|instead|rather|change|move|switch|cancel|refund|cheaper|twice|again|myself|elsewhere"
    rf"|online|website|door|person|hate|expensive|sit|row|\d+|{BLANK}"
)
_SETTLED = re.compile(rf"(?:^|[,.!-] |so )(?:(?:please|lets|yes|ok|go|and|just) )*(?:{_ORDER})[^,.!]*[ .!]*$")
_SLIP_TARGETS = listed("please thanks confirm correct perfect sounds great absolutely definitely alright")


def unconditional(words: str) -> bool:
    """Takes `Words` text in which the message's wishes are hidden."""
    words = _tidied(words)
    if not YES.search(words) or _DOUBTS.search(words):
        return False
    is_real = is_real_yes(words)
    if not is_real and (_THANKS_FOR.search(words) or re.search(r"\b(?:good)?bye\b", words)):
        return False
    # "We've all decided, book it": whatever came before, the last word is an order to buy.
    settled = _SETTLED.search(words)
    for clause in re.finditer(r"[^,.!;-]+", words):
        remark = _remark(clause.group())
        excused = _GLAD.search(clause.group()) or (settled and clause.end() <= settled.start() + 1)
        if remark and not (is_real and excused and not _STRINGS.search(clause.group())):
            return False
    return True


def is_real_yes(words: str) -> bool:
    """As against an "ok", which may only acknowledge."""
    return bool(_REAL_YES.search(_tidied(words)))


def _remark(clause: str) -> list[str]:
    return [
        each for each in YES.sub(" ", clause).split() if not (each in _HARMLESS or _MARKS.fullmatch(each))
    ]


def _tidied(words: str) -> str:
    words = " ".join(map(_mended, _EAGER.sub("excited", _IDIOMS.sub(",", words)).split()))
    return re.sub(rf"(?:(?<=that )|(?<=the )|(?<=this )|(?<=nice )|(?<={BLANK} ))1\b", "it", words)


def _mended(word: str) -> str:
    if len(word) < 5 or word in _HARMLESS or _GLAD.fullmatch(word):
        return word
    near = process.extractOne(word, _SLIP_TARGETS, scorer=OSA.distance, score_cutoff=1)
    return near[0] if near else word
