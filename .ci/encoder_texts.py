"""Varied inputs for the encoder's trial, the same on every run."""

import random
import unicodedata

SENTENCES = [
    "My sister Anna moved to Lisbon in March, and she loves it there.",
    "Remind me to water the tomatoes at 7:30 tomorrow!",
    "I'm allergic to peanuts; don't ever put them on the list.",
    "The boiler was serviced on 2024-11-03 and cost £185.50 (incl. VAT).",
    "Our dog Biscuit is afraid of thunder and hides under the stairs.",
    "The train to Edinburgh leaves from platform 4 at a quarter past nine.",
    "Ça va très bien, merci : où est l’hôtel de ville ?",
    "Die Straße war übersät mit größeren Äpfeln, GROẞ und süß.",
    "¿Cuándo es el cumpleaños de tu niña? ¡Mañana!",
    "İstanbul'da ılık bir gün; IŞIK açık kaldı.",
    "Zażółć gęślą jaźń, příliš žluťoučký kůň.",
    "Tôi muốn đặt một bàn cho hai người vào tối nay.",
    "Моя сестра живёт в Киеве, а брат — в Йошкар-Оле.",
    "Ο ΟΔΥΣΣΕΥΣ ταξίδεψε για δέκα χρόνια.",
    "明天下午三点提醒我去接孩子，别忘了带伞。",
    "来週の月曜日にパンとコーヒーを買ってください。ﾃﾞｼﾞﾀﾙ",
    "내일 아침에 우유를 사는 것을 잊지 마세요.",
    "ذَهَبَ الوَلَدُ إلى المدرسة في الصباح ﷺ",
    "שָׁלוֹם, מה שלומך היום?",
    "मेरी बहन दिल्ली में रहती है और क़िताबें पढ़ती है।",
    "আমি আগামীকাল বাজারে যাব। நான் நாளை வருவேன்.",
    "พรุ่งนี้ฝนจะตกไหม ฉันอยากไปทำบุญ",
    "ሰላም ነው? გამარჯობა, Բարեւ, ᏣᎳᎩ, བཀྲ་ཤིས, မင်္ဂလာပါ, សួស្តី",
    "Great job 🎉🎉 👨‍👩‍👧‍👦 ❤️ 👍🏽 🇯🇵 1️⃣ 🫠",
    "func main() {\n\tfor i := range 10 { fmt.Printf(\"%d\\n\", i<<2) }\n}",
    "SELECT name, COUNT(*) FROM t WHERE a <> 'b' GROUP BY 1; -- slow",
    "https://example.com/a_b?q=caf%C3%A9&x=1#top me@example.org",
    "∀x∈ℝ: x² ≥ 0, ½ + ¼ ≠ 1, ﬁne ＦＵＬＬ 𝓯𝓪𝓷𝓬𝔂 ① ™ …",
]

ODD = [
    "", " ", "\n\t\r\n", "a", ".", "ok", "?", "😀", "\u0301", "\x00",
    "nul\x00bell\x07esc\x1b[0m del\x7f next\x85line\x0bform\x0cfeed\x1f",
    "\ufeffzero\u200bwidth soft\xadhyphen no\xa0break \u202eright \ufffd \ue000 line\u2028end",
    "[CLS] a [SEP]b[MASK] [mask] [UNK] [PAD] <s> c</s>d <mask> <unk><pad> ▁e▁▁f ##ing",
    "Z\u0351\u036b\u0343a\u0300\u0301l\u0316g\u0327o\u0328",
    "x" * 100, "x" * 101 + " end", "0123456789abcdef" * 200, "!" * 1000, "the " * 1000, "ha" * 40,
    "3.14159 2,718 1e-9 0xFF 42 " * 30, SENTENCES[14] * 400, SENTENCES[21].replace(" ", "") * 200,
    " ".join(SENTENCES[:6]) * 3000,
]

QUERIES = [
    "Where does my sister live?", "what am I allergic to", "how much was the boiler service",
    "Why does the dog hide?", "when is the train", "明天几点接孩子", "",
]


def texts(mixtures: int) -> list[str]:
    """The sentences in several forms, the odd cases, and random splices of them."""
    rng = random.Random(1)
    forms = [unicodedata.normalize("NFD", s) for s in SENTENCES] + [s.upper() for s in SENTENCES]

    def fragment() -> str:
        text = rng.choice(SENTENCES + ODD[:16])
        start = rng.randrange(len(text) + 1)
        return text[start : start + rng.randrange(1, 80)]

    mixed = [rng.choice(["", " "]).join(fragment() for _ in range(rng.choice([1, 2, 4, 12]))) for _ in range(mixtures)]
    return SENTENCES + ODD + forms + mixed


def characters() -> list[str]:
    """Every character of the planes in use, inside a word."""
    points = [*range(0xD800), *range(0xE000, 0x32400), *range(0xE0000, 0xE0200), 0xF0000, 0x10FFFF]
    return [f"a{chr(point)}b" for point in points]
