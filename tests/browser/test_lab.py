"""The lab, used as a reader would use it, and checked against the command line."""

import csv
import io
import json
import re
import shlex
import zipfile

import numpy as np
import openpyxl
import pytest
import zstandard
from playwright.sync_api import expect
from support.host import Host

from valuelab import cli
from valuelab.regime import analyse
from valuelab.regime.lab import samples
from valuelab.regime.read.table import read_table
from valuelab.regime.report.render import results_html
from valuelab.resources import STATIC

TRIAL = samples.SAMPLES["trial"].spec
NUMBER = re.compile(r"\d+\.\d+")


class Lab:
    def __init__(self, page):
        self.page = page

    def idle(self, timeout=60_000):
        self.page.wait_for_function("document.getElementById('busy').hidden", timeout=timeout)

    def choose(self, name, contents, chooser="#file"):
        self.page.set_input_files(chooser, {"name": name, "mimeType": "text/plain", "buffer": contents})
        self.idle()

    def load(self, spec):
        self.choose("saved.json", json.dumps(spec).encode(), "#saved")
        expect(self.page.locator("#saved-error")).to_be_empty()

    def press(self, words):
        self.page.get_by_role("button", name=words).click()
        self.idle()

    def run(self):
        self.press("Run the analysis")
        assert self.page.inner_text("#run-error") == ""

    def add(self, where, name, second=None):
        self.page.select_option(f"#{where}-name", name)
        if second:
            self.page.select_option(f"#{where}-second", second)
        self.page.click(f"#{where}-add")
        self.idle()

    def pick(self, control, value):
        self.page.select_option(f"#{control}", value)
        self.idle()

    def place(self, column, words):
        self.page.locator("#roles").get_by_label(column, exact=True).select_option(label=words)
        self.idle()

    def terms(self, where):
        return self.page.locator(f"#{where} .lab-terms button").all_inner_texts()

    def unfold(self):
        while (shut := self.page.locator("form details:not([open]) > summary")).count():
            shut.first.click()

    def download(self, words):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=words).click()
        return started.value.suggested_filename, started.value.path().read_bytes()

    def spec(self):
        return json.loads(self.download("Specification (JSON)")[1])

    def shows(self, result):
        """Whether the page's decimals are those of a result computed here."""
        shown, expected = self.page.evaluate(
            """(html) => [document, new DOMParser().parseFromString(html, "text/html")]
                 .map((root) => root.querySelector(".vl-results").textContent)""",
            results_html(result),
        )
        assert len(NUMBER.findall(expected)) > 10
        assert NUMBER.findall(shown) == NUMBER.findall(expected)


@pytest.fixture(scope="module")
def started(browser, site):
    """One page for most tests, since each page starts a Python of its own."""
    host, context = Host(site), browser.new_context()
    page = context.new_page()
    page.goto(host.url("lab.html", "course.test"))
    expect(page.locator("#file")).to_be_attached()
    yield page, host
    context.close()
    host.close()


@pytest.fixture
def lab(started):
    """The lab. It may log no error, and may ask only for the site's own files."""
    page, host = started
    faults = []
    own = re.compile(re.escape(host.url(name="course.test")) + r"assets/[\w.-]+|blob:.*|data:.*")
    listeners = {
        "weberror": lambda error: faults.append(str(error.error)),
        "console": lambda line: line.type in ("error", "warning") and faults.append(line.text),
        "request": lambda sent: (sent.method == "GET" and own.fullmatch(sent.url)) or faults.append(sent.url),
    }
    for event, listener in listeners.items():
        page.context.on(event, listener)
    page.set_viewport_size({"width": 1100, "height": 800})
    page.emulate_media(color_scheme="light", reduced_motion="reduce")
    lab = Lab(page)
    lab.choose("other.csv", b"a,y\n0,1\n1,2\n")  # so that the last test's form isn't kept
    yield lab
    for event, listener in listeners.items():
        page.context.remove_listener(event, listener)
    assert faults == []


def rows_of(contents):
    return list(csv.reader(io.StringIO(contents.decode("utf-8-sig"))))


def text_of(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def reproduced(lab, folder, capsys):
    """What the command that the page prints makes of the downloaded specification, in a folder with the table."""
    name, contents = lab.download("Specification (JSON)")
    (folder / name).write_bytes(contents)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert cli.main([*shlex.split(lab.page.inner_text("#command"))[1:], "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("name", samples.SAMPLES)
def test_a_samples_downloads_reproduce_its_result_on_the_command_line(lab, name, tmp_path, capsys):
    lab.press(samples.SAMPLES[name].title)
    lab.run()
    file, contents = lab.download("The sample")
    (tmp_path / file).write_bytes(contents)
    result = analyse(read_table(contents, file), lab.spec())
    lab.shows(result)
    assert reproduced(lab, tmp_path, capsys) == json.loads(json.dumps(result.json()))
    recommended = [row[-2] for row in rows_of(lab.download("Recommendations")[1])[1:]]
    assert recommended == list(result.recommendations.values())[-2].tolist()
    assert f"{result.patients}" in lab.download("Report")[1].decode()


def test_the_form_reaches_every_part_of_the_specification(lab):
    header, *rows = rows_of(samples.trial(120))
    extended = [[*row, k % 3, k % 5, "yes", 0.5, k // 4] for k, row in enumerate(rows)]
    contents = text_of([[*header, "clinic", "bonus", "due", "p", "ward"], *extended]).encode()
    lab.choose("trial.csv", contents)
    page = lab.page
    expect(page.locator("#origin")).to_contain_text("guesses")
    expect(page.locator("#stage2-treatment")).to_have_value("treatment2")
    lab.press("Remove stage 2")
    lab.press("Add a stage")
    expect(page.locator("#stage2-treatment")).to_be_focused()
    page.check("#own-rule")
    lab.unfold()
    page.click("#stage2-condition")
    for control, value in {
        "patient": "patient",
        "final": "outcome",
        "goal": "Lower is better",
        "stage1-reward": "bonus",
        "stage1-propensity": "known",
        "stage1-give0": "standard",
        "stage2-treatment": "treatment2",
        "stage2-eligible": "due",
        "stage2-propensity": "column",
        "stage2-chance": "p",
        "stage2-if0": "severity2",
        "stage2-test0": "below",
        "stage2-give0": "standard",
        "stage2-give1": "intensive",
        "regressor": "trees",
        "bend": "false",
        "cluster": "ward",
        "absent": "lost",
    }.items():
        lab.pick(control, value)
    lab.place("severity2", "Before decision 2")
    lab.place("clinic", "Before decision 1")
    while (chips := page.locator(".lab-terms button")).count():
        chips.first.click()
        lab.idle()
    typed = {"stage1-chance0": 0.4, "stage1-chance1": 0.6, "stage2-value0": 60, "pessimism": 0.5, "seed": 7}
    for control, value in (typed | {"folds": 2, "resamples": 40}).items():
        page.fill(f"#{control}", str(value))
    lab.add("stage1-main", "clinic")
    lab.add("stage1-main", "severity1", "^2")
    page.select_option("#stage1-tailoring-name", "severity1")  # picked, and never added
    lab.add("stage2-main", "severity1", "treatment1")
    lab.add("categorical", "clinic")
    page.fill("#missing-second", "-1")
    lab.add("missing", "outcome")
    lab.run()
    first = {"treatment": "treatment1", "main": ["clinic", "severity1^2"], "tailoring": ["severity1"]}
    first |= {"reward": "bonus"}
    first |= {"propensity": {"known": {"intensive": 0.4, "standard": 0.6}}, "rule": [{"give": "standard"}]}
    second = {"treatment": "treatment2", "main": ["severity1:treatment1"], "tailoring": [], "eligible": "due"}
    second |= {"propensity": {"column": "p"}}
    second |= {"rule": [{"column": "severity2", "below": 60, "give": "standard"}, {"give": "intensive"}]}
    spec = {
        "id": "patient",
        "outcome": "outcome",
        "goal": "minimize",
        "stages": [first, second],
        "version": 1,
    }
    spec |= {"categorical": ["clinic"], "measured": {"severity2": 2, "clinic": 1}, "regressor": "trees"}
    spec |= {"cluster": "ward", "absent": "lost", "missing": {"outcome": [-1]}, "bend": False}
    spec |= {"pessimism": 0.5, "seed": 7, "folds": 2, "resamples": 40}
    assert lab.spec() == analyse(read_table(contents, "trial.csv"), spec).spec

    expect(page.locator("#stale")).to_be_hidden()
    lab.load(TRIAL)
    expect(page.locator("#stale")).to_be_visible()
    lab.load(spec)
    expect(page.locator("#stage2-test0")).to_have_value("below")
    expect(page.get_by_label("Chance of standard")).to_have_value("0.6")


@pytest.mark.parametrize("name", samples.SAMPLES)
def test_trees_give_what_they_give_on_the_command_line(lab, name):
    _, make, spec = samples.SAMPLES[name]
    lab.choose("table.csv", make(200))
    lab.load(spec := spec | {"regressor": "trees", "folds": 2})
    lab.run()
    lab.shows(analyse(read_table(make(200), "table.csv"), spec))


def test_what_decides_the_answer_is_asked_and_the_rule_reaches_new_patients(lab):
    page, rng = lab.page, np.random.default_rng(0)
    age, severity, drug = (
        rng.integers(30, 80, 300),
        rng.normal(20, 3, 300).round(1),
        rng.integers(2, size=300),
    )
    state = np.where(rng.random(300) < np.where(drug == (severity > 20), 0.9, 0.1), "better", "worse")
    age[:4] = -99
    rows = [("drug", "age", "severity", "state"), *zip(drug, age, severity, state, strict=True)]
    lab.choose("cohort.csv", text_of(rows).encode())
    error = page.locator("#run-error")
    lab.press("Run the analysis")
    expect(error).to_contain_text("Goal.")
    lab.pick("goal", "“better” is good")
    lab.press("Run the analysis")
    expect(error).to_contain_text('when "severity" became known')
    lab.press("Go to it")
    expect(page.locator("#roles").get_by_label("severity")).to_be_focused()
    lab.place("severity", "Before the decision")
    lab.press("Run the analysis")
    expect(error).to_contain_text("-99")
    error.get_by_role("button").first.click()
    lab.idle()
    assert (lab.spec()["missing"], lab.spec()["success"]) == ({"age": [-99]}, "better")

    for value, arm in (("26", "1"), ("14", "0")):
        page.locator("#newcomer").get_by_label("age").fill("50")
        page.locator("#newcomer").get_by_label("severity").fill(value)
        page.get_by_role("button", name="Recommend", exact=True).click()
        expect(page.locator("#advice")).to_have_text(f"Recommended: {arm}")
    lab.choose("new.csv", b"age;severity\n40;25,5\n60;13,5\n", "#new-file")
    assert [row[-1] for row in rows_of(lab.download("Download them all")[1])] == [
        "drug recommended",
        "1",
        "0",
    ]


def test_a_corrected_form_outlasts_other_files(lab):
    page = lab.page
    lab.choose("trial.csv", samples.trial(50))
    lab.pick("goal", "Lower is better")
    lab.place("severity1", "Leave it out")
    header, *rows = rows_of(samples.trial(50))
    lab.choose("more.csv", text_of([[*header, "bp"], *([*row, row[1]] for row in rows)]).encode())
    expect(page.locator("#goal")).to_have_value("")
    lab.press("Use my last form")
    expect(page.locator("#goal")).to_have_value("Lower is better")
    expect(page.locator("#roles").get_by_label("bp")).to_have_value("")
    lab.press(samples.SAMPLES["instrument"].title)
    lab.choose("other.csv", b"a,y\n0,1\n1,2\n")
    lab.press("Undo")
    expect(page.locator("#about")).to_contain_text("more.csv")
    assert lab.terms("stage1-main") == [] and page.input_value("#goal") == "Lower is better"


def test_named_stages_can_be_moved(lab):
    text = samples.instrument(60, 2).decode()
    lab.choose(
        "log.csv",
        re.sub(r"(?m)^(\d+),(\d)", lambda m: f"{m[1]},{'wet' if m[2] == '1' else 'dry'}", text).encode(),
    )
    expect(lab.page.locator("#stage1-treatment")).to_have_value("pad_wet")
    lab.press("Swap wet and dry")
    expect(lab.page.locator("#stage1-treatment")).to_have_value("pad_dry")
    expect(lab.page.locator("#final")).to_have_value("minutes_wet")


def test_a_layout_can_be_changed_and_changed_back(lab):
    lab.choose("log.csv", samples.instrument(150))
    assert lab.page.locator("#layout option").evaluate_all("all => all.map(o => o.value)") == [
        "",
        "pass",
        "pad",
    ]
    lab.page.select_option("#layout", "pass")
    lab.idle()
    expect(lab.page.locator("#stage3-treatment")).to_have_value("pad_3")
    lab.pick("stage1-reward", "roughness_2")
    lab.page.select_option("#layout", "")
    lab.idle()
    assert "pad" in lab.page.locator("#final option").all_inner_texts()
    lab.page.select_option("#layout", "pass")
    lab.idle()
    expect(lab.page.locator("#stage1-reward")).to_have_value("roughness_2")


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1252", "Größe für Ärzte"),
        ("utf-16", "тяжесть"),
        ("cp1251", "тяжесть болезни"),
        ("shift_jis", "重症度の評価です"),
    ],
)
def test_saved_text_reads_as_it_does_on_the_command_line(lab, encoding, word):
    rows = [[cell.replace(".", ",") for cell in row] for row in rows_of(samples.trial(30))]
    contents = text_of([[word], [], *rows], delimiter=";").replace("severity", word).encode(encoding)
    lab.choose("saved.csv", contents)
    table = read_table(contents, "saved.csv")
    assert [head.split("\n")[0] for head in lab.page.locator("#preview th").all_inner_texts()] == list(table)
    assert lab.page.locator("#preview td").nth(1).inner_text() == rows[1][1].replace(",", ".").removesuffix(
        ".0"
    )


def test_a_workbooks_sheet_is_chosen_and_goes_into_the_specification(lab, tmp_path, capsys):
    workbook = openpyxl.Workbook()
    for title, patients in (("Pilot", 40), ("Main study", 90)):
        sheet = workbook.create_sheet(title)
        header, *rows = rows_of(samples.trial(patients))
        sheet.append([*header, "seen"])
        for row in rows:
            sheet.append([*(c if c.isalpha() else float(c) for c in row), np.datetime64("2024-03-01").item()])
    workbook.save(tmp_path / "my trial.xlsx")
    lab.choose("my trial.xlsx", (tmp_path / "my trial.xlsx").read_bytes())
    lab.press("Main study")
    expect(lab.page.locator("#about")).to_contain_text("90 rows")
    lab.load(TRIAL | {"resamples": 40})
    lab.run()
    assert reproduced(lab, tmp_path, capsys)["patients"] == 90


def test_names_and_values_stay_text(lab):
    name, arm = "<img src=x onerror=alert(1)>", "</td><b id=bold>=1+1"
    rows = [[cell.replace("intensive", arm) for cell in row] for row in rows_of(samples.trial(80))]
    rows[0][1], rows[0][3] = name, "__proto__"
    lab.choose("<i>.csv", text_of(rows).encode())
    stage = {"treatment": "treatment1", "main": [name], "tailoring": [name], "rule": [{"give": arm}]}
    lab.load({"outcome": "outcome", "goal": "maximize", "stages": [stage], "measured": {"__proto__": 2}})
    lab.run()
    for place in ("#preview", "#fields", "#results"):
        expect(lab.page.locator(place)).to_contain_text(name)
        expect(lab.page.locator(place)).to_contain_text(arm)
    lab.add("stage1-main", "__proto__")
    lab.press("Run the analysis")
    expect(lab.page.locator("#run-error")).to_contain_text("__proto__")
    assert lab.page.locator("main :is(img, i, #bold)").count() == 0


def test_refusals_are_shown_in_words_and_lose_nothing(lab, tmp_path):
    page = lab.page
    lab.choose("trial.csv", samples.trial(50))
    lab.pick("goal", "Higher is better")
    lab.add("stage1-main", "outcome")
    lab.choose("paper.csv", b"%PDF-1.7")
    expect(page.locator("#table-error")).to_contain_text("is a PDF")
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(101_000_000)
    page.set_input_files("#file", tmp_path / "huge.csv")
    expect(page.locator("#table-error")).to_contain_text("the limit here is 100 MB")
    lab.choose("saved.json", b'{"outcome": ', "#saved")
    expect(page.locator("#saved-error")).to_contain_text("JSON")
    lab.choose("trial.csv", samples.trial(60))  # the same columns, as when a file has been mended
    lab.press("Run the analysis")
    expect(page.locator("#run-error")).to_contain_text("outcome")
    page.locator("#stage1-main").get_by_role("button", name="Remove outcome").click()
    lab.run()


def test_a_dropped_file_is_read(lab):
    lab.page.evaluate(
        """(text) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([text], "dropped.csv"));
          document.querySelector("h1").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        samples.trial(20).decode(),
    )
    expect(lab.page.locator("#about")).to_contain_text("dropped.csv has 20 rows")


def test_cancel_ends_the_worker_and_keeps_the_table_the_form_and_the_last_results(lab):
    page = lab.page
    lab.choose("trial.csv", samples.trial(5000))
    lab.load(TRIAL | {"resamples": 40})
    lab.run()
    before, (worker,) = lab.download("Recommendations"), page.workers
    lab.unfold()
    page.fill("#resamples", "10000")
    page.press("#resamples", "Enter")
    page.wait_for_function("document.querySelector('progress').position > 0")
    ended = []
    worker.on("close", ended.append)
    page.keyboard.press("Enter")  # Cancel has the focus
    assert page.inner_text("#ran").startswith("Cancelled") and page.is_hidden("#busy")
    expect(page.locator("#run")).to_be_focused()
    assert lab.download("Recommendations") == before
    page.fill("#resamples", "50")
    lab.run()
    assert ended and lab.spec()["resamples"] == 50


def test_it_fits_a_phone_and_axe_finds_nothing(lab):
    page = lab.page
    lab.press(samples.SAMPLES["trial"].title)
    lab.run()
    page.check("#own-rule")
    page.click("#stage1-condition")
    lab.unfold()
    lab.pick("stage1-propensity", "known")
    lab.pick("stage2-propensity", "terms")
    lab.press("Run the analysis")  # refused, so that a message is showing
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.add_script_tag(path=STATIC / "node_modules" / "axe-core" / "axe.min.js")
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        found = page.evaluate("axe.run({ preload: false })")["violations"]
        assert [(v["id"], v["nodes"][0]["html"]) for v in found] == []


def test_a_framed_lab_hears_no_parent_shares_no_worker_and_recovers_from_a_missing_archive(newcomer):
    newcomer.context.add_init_script(
        """window.heard = [];
        const listen = addEventListener;
        window.addEventListener = (kind, ...rest) => (heard.push(kind), listen(kind, ...rest));
        window.SharedWorker = class { constructor() { heard.push("shared"); } };"""
    )
    newcomer.host.pages["deck.html"] = '<iframe src="lab.html" width=900 height=900></iframe>'
    newcomer.host.faults["assets/lab-packages.*.bin"] = "missing"
    frame = newcomer.open("deck.html").frames[1]
    frame.click("[data-sample]")
    expect(frame.locator("#table-error")).to_contain_text("Couldn’t load lab-packages.")
    newcomer.host.mend()
    frame.click("[data-sample]")
    expect(frame.locator("#preview")).to_be_visible()
    heard = frame.evaluate("heard")
    assert "drop" in heard and not {"message", "shared"} & set(heard)
    assert frame.evaluate("[onmessage, window.valuelab ?? null]") == [None, None]


def test_only_the_lab_carries_what_only_the_lab_needs(site):
    def members(name):
        (path,) = site.glob(f"assets/{name}.*.bin")
        return set(zipfile.ZipFile(io.BytesIO(zstandard.decompress(path.read_bytes()))).namelist())

    shared = members("stdlib") | members("packages") | members("numpy") | members("extras")
    assert not shared & (members("lab-stdlib") | members("lab-packages"))
    for part in ("valuelab/regime/", "openpyxl/", "chardet/"):
        assert any(name.startswith(part) for name in members("lab-packages"))
        assert not any(name.startswith(part) for name in shared)
    (archive,) = site.glob("assets/lab-packages.*.bin")
    naming = [
        p.name
        for p in site.rglob("*")
        if p.suffix in (".js", ".html") and archive.name in p.read_text("utf-8")
    ]
    assert [name.split(".")[0] for name in naming] == ["lab-worker"]


@pytest.mark.full
def test_a_hundred_thousand_rows_run_with_progress(lab):
    contents = samples.trial(100_000)
    lab.choose("large.csv", contents)
    expect(lab.page.locator("#about")).to_contain_text("100,000 rows")
    lab.load(TRIAL)
    lab.page.evaluate(
        """() => {
          const bar = document.querySelector("progress");
          window.shares = [];
          new MutationObserver(() => bar.position < 0 || shares.push(bar.position)).observe(bar, { attributes: true });
        }"""
    )
    lab.page.click("#run")
    lab.idle(timeout=600_000)
    shares = lab.page.evaluate("shares")
    assert len(set(shares)) > 10 and shares == sorted(shares)
    lab.shows(analyse(read_table(contents, "large.csv"), TRIAL))
    assert len(rows_of(lab.download("Recommendations")[1])) == 100_001
