"""report.html in headless Chromium, away from the folder that it was written to."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from reports import samples

HOSTILE = "</title></style><script>document.title='run'</script><img src=//127.0.0.1:1/x>"
# The report allows no script, so a page around it does the looking.
PROBE = """<body><pre></pre><script>
const frame = Object.assign(document.createElement("iframe"), {width: %d, height: 800});
frame.onload = () => {
  const page = frame.contentDocument, root = page.documentElement;
  const onFirstScreen = element => element.getBoundingClientRect().bottom < 800;
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title,
    firstScreen: [...page.querySelectorAll("p, li")].filter(onFirstScreen).map(e => e.innerText),
    images: [...page.images].map(image => [image.src.slice(0, 5), image.naturalWidth > 0]),
    active: page.querySelectorAll("script, link, iframe, object, form").length,
    deadLinks: [...page.links].filter(a => !page.querySelector(a.getAttribute("href"))).length,
    overflow: root.scrollWidth - root.clientWidth,
  });
};
frame.src = "alone.html";
document.body.append(frame);
</script>"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    content = samples.troubled()
    content["scenarios"] += [samples.scenario(HOSTILE, (HOSTILE, "other"))]
    folder = samples.save(tmp_path_factory.mktemp("run"), content)
    assert samples.report(folder).returncode == 0
    return folder


def look(folder, place, width):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("Chromium is not installed")
    shutil.copy(folder / "report.html", place / "alone.html")
    (place / "probe.html").write_text(PROBE % width)
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
             "--disable-background-networking", "--disable-component-update",
             "--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files",
             f"--user-data-dir={place / 'profile'}", "--dump-dom"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    page = subprocess.run([browser, *flags, (place / "probe.html").as_uri()], check=True,
                          capture_output=True, text=True, timeout=120).stdout
    return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", page)[1]))


@pytest.mark.parametrize("width", [1280, 400])
def test_the_page_works_alone_and_offline(folder, tmp_path, width):
    seen = look(folder, tmp_path, width)
    assert seen["images"] == [["data:", True]] * len(list((folder / "charts").iterdir()))
    assert (seen["active"], seen["deadLinks"], seen["overflow"]) == (0, 0, 0)
    assert seen["title"] == "6 arms in 2 scenarios · Tandem"
    first_screen = " ".join(seen["firstScreen"])
    assert "The answer to trouble." in first_screen
    assert f"The answer to {HOSTILE}." in first_screen
