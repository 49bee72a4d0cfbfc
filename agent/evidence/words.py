"""Words in any script: counting, folding and stemming them."""

import re
import unicodedata
from collections import Counter

# Chinese, Japanese and Korean words are about two characters long, and are matched in pairs.
_PAIRED = "\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3"
# Thai, Lao, Burmese and Khmer are spelled out with no spaces, and are matched in triples.
_TRIPLED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3"
# Python's \w leaves out the vowel signs of Indian scripts.
_VOWEL_SIGNS = "\u0900-\u0963\u0970-\u0dff"
_LETTER = rf"(?:[^\W\d_{_PAIRED}{_TRIPLED}]|[{_VOWEL_SIGNS}])"

_WORD = re.compile(rf"([{_PAIRED}]+)|([{_TRIPLED}]+)|(\d+(?:[.,]\d+)*|{_LETTER}+)")
_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\u0591-\u05c7\u064b-\u0652\u093c]")
_THOUSANDS_COMMA = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_ENDING = re.compile(
    r"(?:ations?|ness|ments?|ings?|ions?|ie[sd]|ers?|e[dsn]|ly|al|[eyao]|(?<!s)s)$"
)

_COMMON_WORDS = {
    "en": "a about after all also an and any are as at be because been before being between both "
    "but by can could did do does during each for from had has have he her him his how i if in "
    "into is it its many me more most much my no not of on or other our s she should so some such "
    "t than that the their them then there these they this those to was we were what when where "
    "which while who whom whose why will with would yes you your",
    "de": "als am auch auf aus bei das dass dem den der des die ein eine einem einen einer es fur "
    "im in ist mit nach nicht sich sie sind und viele vom von wann warum was welche welchem "
    "welchen welcher welches wer werden wie wird wo wurde wurden zu zum zur",
    "fr": "a au aux avec ce combien comment d dans de des du elle en est et ete il l la le les ou "
    "par pas plus pour pourquoi qu quand que quel quelle qui se sont sur un une",
    "es": "a al como con cual cuando cuantos de del donde el en es fue la las lo los mas para por "
    "que quien se su sus un una y",
    "it": "a alla che chi con da dei del della di dove e gli i il in la le nel nella non per quale "
    "quando si sono un una",
    "pt": "a ao as com como da das de do dos e em foi mais na nao no o onde os para por qual "
    "quando que quem se um uma",
    "nl": "aan dat de een en het hoe in is met naar niet op te van voor waar wat welke werd wie "
    "wordt zijn",
    "id": "adalah apa dalam dan dari dengan di ini itu ke pada tidak untuk yang",
    "ru": "был была было в где для его за и из к как какои когда кто на не о от по с сколько что "
    "это",
    "hi": "और एक कब कहाँ का कि कितना कितनी कितने किया किस किसने की के कैसे को कौन क्या क्यों गया "
    "था थी थे ने पर में लिए से है हैं",
}
COMMON_WORDS = {language: frozenset(text.split()) for language, text in _COMMON_WORDS.items()}
# English has these too, as words or in names, so one alone does not show another language.
_BORROWED = re.compile(
    "a[lm]|con|d[aeiu]|del|die|e[lnt]|est|l[aeo]s?|m[ei]t|non|p[ae]r|plus|v[ao]n"
)


def estimate_tokens(text: str) -> int:
    """Roughly the tokens that a model reads: one for four bytes, which holds across scripts."""
    return (len(text.encode(errors="replace")) + 3) // 4


def fold(text: str) -> str:
    """The text without differences of case, accent, character width or thousands commas."""
    text = _THOUSANDS_COMMA.sub("", text)
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


def words(text: str) -> list[str]:
    """The folded words of a text; overlapping pieces where the script has no spaces."""
    found: list[str] = []
    for paired, tripled, word in _WORD.findall(fold(text)):
        if word:
            found.append(word)
        else:
            run, size = (paired, 2) if paired else (tripled, 3)
            found += [run[i : i + size] for i in range(max(1, len(run) - size + 1))]
    return found


def stem(word: str) -> str:
    """The beginning that the forms of a word share."""
    if word[0].isdigit():
        return word
    bare = _ENDING.sub("", word)
    if len(bare) < 4:
        bare = word.removesuffix("s") if len(word) > 3 else word
    elif bare[-1] == bare[-2] and len(bare) > 4:
        bare = bare[:-1]
    return bare[:7] if bare.isascii() else bare[: max(4, min(7, len(bare) - 2))]


def terms(text: str) -> list[str]:
    """The distinct stems that say what a text is about."""
    found = words(text)
    common = COMMON_WORDS[_likeliest(found)]
    return list(dict.fromkeys(stem(word) for word in found if word not in common))


def is_unspaced(term: str) -> bool:
    """Whether a term is a piece of a script that does not mark where words end."""
    match = _WORD.match(term)
    return bool(match and not match[3])


def language(text: str) -> str | None:
    """A label that texts in one language share, or None when there is too little to go by."""
    letters = Counter(filter(str.isalpha, text))
    scripts: Counter[str] = Counter()
    for letter, count in letters.items():
        # By bytes, so that a Latin brand name does not outweigh the Chinese around it.
        scripts[unicodedata.name(letter, "?").split()[0]] += count * len(letter.encode())
    if scripts["HIRAGANA"] > scripts["CJK"] / 10:
        return "ja"
    if scripts["LATIN"] < scripts.total() / 2:
        return scripts.most_common(1)[0][0]
    found = words(text)
    likeliest = _likeliest(found)
    signs = [word for word in found if len(word) > 1 and word in COMMON_WORDS[likeliest]]
    if len(signs) > len(found) / 10 and not _BORROWED.fullmatch(" ".join(set(signs))):
        return likeliest
    accented = sum(not word.isascii() for word in re.findall(r"\w+", text) if word.islower())
    return "LATIN" if accented > len(found) / 10 else None


def _likeliest(found: list[str]) -> str:
    return max(COMMON_WORDS, key=lambda code: len(COMMON_WORDS[code].intersection(found)))
