import pytest

from dsh_plan.disk import decode, encoding_of

TEXT = "# Größe 第１章 🙂\r\n"


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_text_is_read_without_its_mark_and_can_be_written_back_as_it_was(codec):
    data = ("\ufeff" + TEXT).encode(codec)
    assert decode(data) == TEXT
    assert encoding_of(data) == codec


def test_with_no_mark_it_is_utf_8_even_with_a_stray_zero_byte():
    assert decode(f"a\0{TEXT}".encode()) == f"a\0{TEXT}"


def test_an_empty_file_is_utf_8_and_bad_bytes_are_refused_unless_they_may_be_replaced():
    assert (decode(b""), encoding_of(b"")) == ("", "utf-8")
    assert decode(b"caf\xe9", "replace") == "caf\ufffd"
    with pytest.raises(UnicodeDecodeError):
        decode(b"caf\xe9")
