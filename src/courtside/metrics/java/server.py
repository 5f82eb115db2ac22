"""The child process: it hosts Java and answers one line of JSON with another.

METEOR's own command line gives either statistics on a pipe or alignments in a file. FCE needs
both from one copy of the paraphrase table, so the classes are called directly. It is a child so
that a Java that stalls or runs out of memory can be ended without ending the caller.
"""

import json
import os
import re
import sys
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Any

import jpype

from courtside.metrics.java.paraphrases import Phrasebook, filter_paraphrases

_PLAIN = re.compile("[a-z0-9 ]*")


@lru_cache(maxsize=50_000)
def _normalize(sentence: str) -> str:
    """METEOR's "-norm". Left to METEOR, it takes a third of the time, mostly on plain words."""
    if _PLAIN.fullmatch(sentence):
        return sentence
    english = jpype.JClass("edu.cmu.meteor.util.Constants").getLanguageID("english")
    normalizer = jpype.JClass("edu.cmu.meteor.util.Normalizer")
    return normalizer.normalizeLine(sentence, english, True).lower()


def _load_meteor(table: Path) -> Any:
    properties = jpype.JClass("java.util.Properties")()
    properties.setProperty("language", "en")
    configuration = jpype.JClass("edu.cmu.meteor.scorer.MeteorConfiguration")(properties)
    configuration.setParaFileURL(jpype.JClass("java.io.File")(str(table)).toURI().toURL())
    return jpype.JClass("edu.cmu.meteor.scorer.MeteorScorer")(configuration)


def _construct(name: str, *arguments: Any) -> Any:
    """Call a constructor that is not public."""
    types = [argument.getClass() for argument in arguments]
    constructor = jpype.JClass(name).class_.getDeclaredConstructor(*types)
    constructor.setAccessible(True)
    return constructor.newInstance(jpype.JArray(jpype.JObject)(arguments))


class Programs:
    """Each public method takes a list and gives one answer for each item."""

    def __init__(self, coco: Path) -> None:
        self._table = coco / "meteor/data/paraphrase-en.gz"
        self._scorer: Any = None
        # The phrases whose paraphrases are loaded, or will be. None stands for all.
        self._phrasebook: Phrasebook | None = Phrasebook()

    def tokenize(self, texts: list[str]) -> list[str]:
        reader = jpype.JClass("java.io.StringReader")
        tokenizer = jpype.JClass("edu.stanford.nlp.process.PTBTokenizer")
        words = jpype.JClass("edu.stanford.nlp.process.WordTokenFactory")()
        join = jpype.JClass("edu.stanford.nlp.ling.Sentence").listToString
        options = "untokenizable=noneDelete"
        return [join(tokenizer(reader(text), words, options).tokenize()) for text in texts]

    def expect(self, sentences: list[str]) -> list[None]:
        if self._scorer is None and self._phrasebook is not None:
            self._phrasebook.add(map(_normalize, sentences))
        return [None] * len(sentences)

    def meteor(self, pairs: list[list[str]]) -> list[tuple[float, str, str]]:
        sentences = [_normalize(sentence) for pair in pairs for sentence in pair]
        self._cover(set(sentences))
        results = map(self._scorer.getMeteorStats, sentences[::2], sentences[1::2])
        return [(each.score, each.toString(), each.alignment.toString()) for each in results]

    def _cover(self, sentences: set[str]) -> None:
        if self._phrasebook is None:
            return
        if not all(self._phrasebook.allows(sentence.encode()) for sentence in sentences):
            self._scorer = self._phrasebook = None  # Frees the small table first.
            self._scorer = _load_meteor(self._table)
        elif self._scorer is None:
            with tempfile.TemporaryDirectory() as folder:
                table = Path(folder, "paraphrases.gz")
                filter_paraphrases(self._table, self._phrasebook, table)
                self._scorer = _load_meteor(table)

    def spice(self, paths: list[str]) -> list[Any]:
        # SPICE's "-out" needs a JavaScript engine that Java no longer has, so read its fields.
        results = []
        for path in paths:
            arguments = jpype.JArray(jpype.JString)([path, "-silent"])
            scorer = _construct("edu.anu.spice.SpiceScorer")
            scorer.scoreBatch(_construct("edu.anu.spice.SpiceArguments", arguments))
            results.append(json.loads(scorer.stats.toJSONString()))
        return results


def serve(library: str, heap: str, coco: str, *jars: str) -> None:
    # Java prints to the same descriptor, so answers move to a private one.
    answers = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    jpype.startJVM(
        f"-Xmx{heap}",
        # The paraphrase table lives for ever and all else dies at once, so copy it only once.
        "-Xms1G",
        "-Xmn32M",
        "-XX:MaxTenuringThreshold=0",
        # The optimising compiler costs more time than it saves, even on all of ActivityNet.
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        "--enable-native-access=ALL-UNNAMED",
        jvmpath=library,
        classpath=[str(Path(coco, jar)) for jar in jars],
        convertStrings=True,
    )
    locale = jpype.JClass("java.util.Locale")
    locale.setDefault(locale.US)
    programs = Programs(Path(coco))
    for line in sys.stdin:
        name, items = json.loads(line)
        print(json.dumps(getattr(programs, name)(items)), file=answers, flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
