"""The runner's folders keep their order, and the analysis leaves the words to the output."""

import re

from harness import ROOT

ORDER = ["plan", "analysis", "output", "host", "trial", "session", "commands"]


def test_each_folder_links_only_those_before_it():
    assert {path.parent.name for path in ROOT.glob("runner/*/CMakeLists.txt")} == set(ORDER)
    for index, folder in enumerate(ORDER):
        text = (ROOT / "runner" / folder / "CMakeLists.txt").read_text()
        assert set(re.findall(r"tandem::runner_(\w+)", text)) <= set(ORDER[:index]), folder
    for file in ROOT.glob("runner/**/*.?pp"):
        assert '#include "../' not in file.read_text(), file


def test_the_analysis_holds_no_english():
    code = "".join(re.sub(r"//.*", "", file.read_text())
                   for file in ROOT.glob("runner/analysis/**/*.?pp"))
    texts = re.findall(r'"([^"\n]*)"', code)
    assert "goodput_rps" in texts
    assert [text for text in texts if re.search(r"\w \w", text)] == []
