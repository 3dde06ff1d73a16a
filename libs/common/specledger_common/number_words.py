"""Cardinal numbers in words, in Russian (every case) and English."""

import re
from decimal import Decimal

_RUSSIAN_FORMS = {
    0: "ноль нуль нуля ноля",
    1: "один одна одно одного одной одному одним одном одну",
    2: "два две двух двум двумя двое двоих",
    3: "три трех трем тремя трое троих",
    4: "четыре четырех четырем четырьмя четверо четверых",
    5: "пятеро пятерых",
    6: "шестеро шестерых",
    8: "восемь восьми восемью восьмью",
    40: "сорок сорока",
    50: "пятьдесят пятидесяти пятьюдесятью",
    60: "шестьдесят шестидесяти шестьюдесятью",
    70: "семьдесят семидесяти семьюдесятью",
    80: "восемьдесят восьмидесяти восемьюдесятью",
    90: "девяносто девяноста",
    100: "сто ста",
    200: "двести двухсот двумстам двумястами",
    300: "триста трехсот тремстам тремястами",
    400: "четыреста четырехсот четыремстам четырьмястами",
    500: "пятьсот пятисот пятистам пятьюстами",
    600: "шестьсот шестисот шестистам шестьюстами",
    700: "семьсот семисот семистам семьюстами",
    800: "восемьсот восьмисот восьмистам восемьюстами",
    900: "девятьсот девятисот девятистам девятьюстами",
    10**3: "тысяча тысячи тысяч тысячу тысяче тысячей тысячам тысячами",
    10**6: "миллион миллиона миллионов миллиону миллионам миллионами",
    10**9: "миллиард миллиарда миллиардов миллиарду миллиардам",
}
# These all decline alike.
_RUSSIAN_STEMS = {
    "пят": 5, "шест": 6, "сем": 7, "девят": 9, "десят": 10, "одиннадцат": 11, "двенадцат": 12,
    "тринадцат": 13, "четырнадцат": 14, "пятнадцат": 15, "шестнадцат": 16, "семнадцат": 17,
    "восемнадцат": 18, "девятнадцат": 19, "двадцат": 20, "тридцат": 30,
}  # fmt: skip
_ENGLISH_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_ENGLISH_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"

NUMBER_WORDS: dict[str, int] = {
    **{form: value for value, forms in _RUSSIAN_FORMS.items() for form in forms.split()},
    **{stem + end: value for stem, value in _RUSSIAN_STEMS.items() for end in ("ь", "и", "ью")},
    **{word: value for value, word in enumerate(_ENGLISH_SMALL.split())},
    **{word: 20 + 10 * index for index, word in enumerate(_ENGLISH_TENS.split())},
    **{"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9},
}

_TOKEN = re.compile(r"[^\W\d_]+|\d+/100|\d+")
_MINOR_UNIT = re.compile(r"коп|цент|cents?$|pence|penny|kope")
_FRACTIONS = {"десяты": 10, "десята": 10, "сотых": 100, "сотая": 100, "тысячн": 1000}


def word_value(word: str) -> int | None:
    return NUMBER_WORDS.get(word.lower().replace("ё", "е"))


def parse_number_words(text: str) -> Decimal | None:
    """The value of "одна тысяча рублей 50 копеек" or "Ten and 25/100 Dollars".

    None where the text does not open with a number in words, or is not one number.
    """
    tokens = _TOKEN.findall(text.lower().replace("ё", "е"))
    whole, used = leading_number(tokens)
    if not used:
        return None
    fraction = _fraction(tokens[used:])
    return None if fraction is None else whole + fraction


def leading_number(words: list[str]) -> tuple[int, int]:
    """The number that the lower-case words open with, and how many words it takes."""
    total = group = used = 0
    ceiling = last_scale = 10**12
    for index, word in enumerate(words):
        if word == "and" and used == index and ceiling >= 100 and used:
            continue
        value = NUMBER_WORDS.get(word)
        if value is None:
            break
        if word == "hundred" and group < 100:
            group, ceiling = (group or 1) * 100, 100
        elif 1000 <= value < last_scale:
            total, group, ceiling, last_scale = total + (group or 1) * value, 0, 1000, value
        elif value < ceiling and value < 1000:
            group, ceiling = group + value, 100 if value >= 100 else 10 if value >= 20 else 0
        else:
            break
        used = index + 1
    return total + group, used


def _fraction(tokens: list[str]) -> Decimal | None:
    """Kopecks, cents or decimals after the whole part. None for some other number."""
    if "half" in tokens or "половиной" in tokens:
        return Decimal("0.5")
    for index, token in enumerate(tokens):
        if token.endswith("/100"):
            return Decimal(token[:-4]) / 100
        value, used = (int(token), 1) if token.isdecimal() else leading_number(tokens[index:])
        if not used:
            continue
        after = tokens[index + used] if index + used < len(tokens) else ""
        if _MINOR_UNIT.match(after):
            return Decimal(value) / 100
        if after[:6] in _FRACTIONS:
            return Decimal(value) / _FRACTIONS[after[:6]]
        if index and tokens[index - 1] == "point" and not word_value(after):
            return Decimal(f"0.{value}")
        return None
    return Decimal(0)
