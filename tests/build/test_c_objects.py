"""An object is shared exactly where nothing that it depends on differs."""

from kyanite._build import c_objects, toolchain


def test_an_object_follows_its_headers_and_the_macros_that_it_names(tmp_path, monkeypatch):
    compiler = toolchain.c_compiler()
    monkeypatch.setenv("KYANITE_CACHE", str(tmp_path / "cache"))
    (far := tmp_path / "far").mkdir()
    (source := tmp_path / "main.c").write_text('#include "near.h"\nint value = VALUE;\n')
    (tmp_path / "near.h").write_text("#include <deep.h>\n")
    (far / "deep.h").write_text("#define VALUE KYANITE_NAMED\n")

    def contents(*flags):
        [path] = c_objects.compiled(compiler, [source], [f"-I{far}", *flags])
        return path, path.read_bytes()

    first = contents("-DKYANITE_NAMED=1")
    assert contents("-DKYANITE_NAMED=1", "-DKYANITE_OTHER=1", "-Wl,-Bsymbolic") == first
    assert contents("-DKYANITE_NAMED=2")[1] != first[1]
    assert contents("-DKYANITE_NAMED=1", "-g")[1] != first[1]
    (far / "deep.h").write_text("#define VALUE (KYANITE_NAMED + 1)\n")
    assert contents("-DKYANITE_NAMED=1")[1] != first[1]
