"""The child process: it hosts Java and answers one line of JSON with another.

METEOR's own command line gives either statistics on a pipe or alignments in a file. FCE needs
both from one copy of the paraphrase table, so the classes are called directly. It is a child so
that a Java that stalls or runs out of memory can be ended without ending the caller.
"""

import json
import os
import sys
from functools import cached_property
from typing import Any

import jpype


class Programs:
    def __init__(self) -> None:
        self._reader = jpype.JClass("java.io.StringReader")

    @cached_property
    def _meteor(self) -> Any:
        # What the command line makes of pycocoevalcap's arguments, "-l en -norm".
        properties = jpype.JClass("java.util.Properties")()
        properties.setProperty("language", "en")
        properties.setProperty("norm", "true")
        configuration = jpype.JClass("edu.cmu.meteor.scorer.MeteorConfiguration")(properties)
        return jpype.JClass("edu.cmu.meteor.scorer.MeteorScorer")(configuration)

    def tokenize(self, texts: list[str]) -> list[str]:
        tokenizer = jpype.JClass("edu.stanford.nlp.process.PTBTokenizer")
        words = jpype.JClass("edu.stanford.nlp.process.WordTokenFactory")()
        join = jpype.JClass("edu.stanford.nlp.ling.Sentence").listToString
        options = "untokenizable=noneDelete"
        return [join(tokenizer(self._reader(text), words, options).tokenize()) for text in texts]

    def meteor(self, pairs: list[list[str]]) -> list[tuple[float, str, str]]:
        results = (self._meteor.getMeteorStats(*pair) for pair in pairs)
        return [(each.score, each.toString(), each.alignment.toString()) for each in results]

    def spice(self, paths: list[str]) -> list[Any]:
        # SPICE's "-out" needs a JavaScript engine that Java no longer has, so read its fields.
        constructor = jpype.JClass("edu.anu.spice.SpiceScorer").class_.getDeclaredConstructor()
        constructor.setAccessible(True)
        results = []
        for path in paths:
            scorer = constructor.newInstance()
            scorer.scoreBatch(jpype.JClass("edu.anu.spice.SpiceArguments")([path, "-silent"]))
            results.append(json.loads(scorer.stats.toJSONString()))
        return results


def serve(library: str, heap: str, *jars: str) -> None:
    # Java prints to the same descriptor, so answers move to a private one.
    answers = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    jpype.startJVM(
        f"-Xmx{heap}",
        # Starting with room for the paraphrase table saves a third of its loading time.
        "-Xms1G",
        "-Xmn128M",
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        "--enable-native-access=ALL-UNNAMED",
        jvmpath=library,
        classpath=list(jars),
        convertStrings=True,
    )
    locale = jpype.JClass("java.util.Locale")
    locale.setDefault(locale.US)
    programs = Programs()
    for line in sys.stdin:
        name, items = json.loads(line)
        print(json.dumps(getattr(programs, name)(items)), file=answers, flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
