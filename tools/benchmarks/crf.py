"""`--model crf` beside python-crfsuite. The figures are in docs/accuracy.md, with both scores."""

from benchmarks.accuracy import against_crfsuite


def measure(quick: bool = False) -> dict[str, float]:
    ours, theirs, our_f, their_f = (
        float(str(each).split()[0]) for each in against_crfsuite("A", "2008-03-11")
    )
    return {"crf_vs_crfsuite": theirs / ours, "crf_f": our_f, "crfsuite_f": their_f}
