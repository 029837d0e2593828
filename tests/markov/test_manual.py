import doctest
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs" / "library.md"


def test_the_examples_print_what_the_manual_says():
    text = MANUAL.read_text().replace("```", "\n")
    examples = doctest.DocTestParser().get_doctest(text, {}, MANUAL.name, str(MANUAL), 0)
    results = doctest.DocTestRunner().run(examples)
    assert results.attempted and not results.failed
