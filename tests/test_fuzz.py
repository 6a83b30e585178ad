"""The fuzzers are run by hand, so nothing else would notice that a change to a parser has broken its target."""

import pytest

from fuzz.parsers import PARSERS


@pytest.mark.parametrize("name", PARSERS)
def test_a_fuzz_target_holds_on_its_first_text_and_on_each_start_of_it(name):
    check, text = PARSERS[name]
    for length in range(len(text) + 1):
        check(text[:length])
