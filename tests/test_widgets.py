"""gp.Explore's sliders, as a front end sees them through the widgets protocol."""

import base64

import ipywidgets
import pytest
from frontend import TIMEOUT

VIEW = "application/vnd.jupyter.widget-view+json"
TOY = 'toy := gp.Data("toy")\nx, y := toy.Col("x"), toy.Col("y")\n'
DATES = """
var days []time.Time
var level []float64
for i := range 40 {
    days = append(days, time.Date(2020, 1, 1+9*i, 0, 0, 0, 0, time.UTC))
    level = append(level, math.Sin(float64(i)/4))
}
"""


class Panel:
    """The front end's copy of the widgets that a cell has opened."""

    def __init__(self, kernel, code):
        self.kernel, self.models, self.pictures = kernel, {}, 0
        self.cell = kernel.run(code)
        assert self.cell.reply["status"] == "ok", self.cell.reply
        self.take(self.cell.messages)

    def take(self, messages):
        for message in messages:
            content = message["content"]
            if message["msg_type"] == "comm_close":
                self.models.pop(content["comm_id"], None)
            elif "comm_id" in content:
                state = self.models.setdefault(content["comm_id"], {})
                state |= content["data"]["state"]
                for [name], data in zip(
                    content["data"]["buffer_paths"], message["buffers"], strict=True
                ):
                    state[name] = bytes(data)
                    self.pictures += 1

    def find(self, **attributes):
        (found,) = (key for key, s in self.models.items() if attributes.items() <= s.items())
        return found

    def value(self, **attributes):
        return self.models[self.find(**attributes)]["value"]

    @property
    def picture(self):
        return self.value(_model_name="ImageModel")

    @property
    def caption(self):
        return self.value(_model_name="HTMLModel")

    def send(self, comm, **data):
        client = self.kernel.client
        message = client.session.msg("comm_msg", {"comm_id": comm, "data": data})
        client.shell_channel.send(message)
        return message["header"]["msg_id"]

    def begin_move(self, label, **state):
        return self.send(self.find(description=label), method="update", state=state)

    def wait(self, request):
        while True:
            message = self.kernel.client.get_iopub_msg(timeout=TIMEOUT)
            self.take([message])
            idle = message["content"].get("execution_state") == "idle"
            if idle and message["parent_header"]["msg_id"] == request:
                return

    def move(self, label, **state):
        self.wait(self.begin_move(label, **state))


def open_comms(kernel):
    return kernel.reply(kernel.client.comm_info())["comms"]


def test_every_state_suits_the_class_of_ipywidgets(kernel):
    panel = Panel(kernel, DATES + 'gp.Explore("changepoint(se, const)+noise", days, level)')
    panel.take(kernel.run('gp.Explore("linear")').messages)
    for message in panel.cell.messages:
        if message["msg_type"] == "comm_open":
            assert message["content"]["target_name"] == "jupyter.widget"
            assert message["metadata"]["version"] == ipywidgets.__protocol_version__
    names, widget = set(), ipywidgets.Widget()
    for state in panel.models.values():
        names.add(name := state["_model_name"].removesuffix("Model"))
        traits = getattr(ipywidgets, name).class_traits(sync=True)
        assert state.keys() <= traits.keys()
        for key, value in state.items():
            if key.startswith(("_model", "_view")):
                assert value == traits[key].default()
            elif key in ("layout", "style", "children"):
                for reference in value if key == "children" else [value]:
                    assert reference.removeprefix("IPY_MODEL_") in panel.models
            elif value is None:
                assert traits[key].allow_none
            else:
                traits[key].validate(widget, value)
    assert {"FloatLogSlider", "FloatSlider", "SelectionSlider"} <= names


def test_a_slider_redraws_and_reset_undoes_it(kernel):
    panel = Panel(kernel, TOY + 'e := gp.Explore("se+noise(sn=0.3)", x, y)\ne')
    shown = panel.cell.result
    assert shown.keys() == {VIEW, "image/png", "text/plain"}
    assert shown[VIEW]["model_id"] == panel.find(_model_name="HBoxModel")
    still, fitted = base64.b64decode(shown["image/png"]), kernel.run("e.Cov()").text
    assert panel.picture == still
    assert fitted == kernel.run('gp.Fit("se+noise(sn=0.3)", x, y).Cov()').text

    panel.move("l of se", value=0.25)
    assert panel.picture != still
    assert kernel.run("e.Cov()").text.startswith("se(l=0.25,")
    evidence = float(kernel.run("gp.Fit(e.Cov(), x, y).LogEvidence()").text)
    assert f"log evidence {evidence:.2f}" in panel.caption

    panel.wait(
        panel.send(panel.find(description="Reset"), method="custom", content={"event": "click"})
    )
    assert (panel.picture, kernel.run("e.Cov()").text) == (still, fitted)
    assert panel.value(description="l of se") == pytest.approx(0.99, abs=0.01)

    panel.models.clear()  # the page is reloaded
    for comm in open_comms(kernel):
        panel.wait(panel.send(comm, method="request_state"))
    assert panel.picture == still


def test_sliders_follow_code_and_each_other(kernel):
    panel = Panel(kernel, TOY + 'e := gp.Explore("se(l=1)+noise(sn=0.3)", x, y)\ne')
    slider = panel.models[panel.find(description="l of se")]
    first, end = panel.picture, slider["max"]
    panel.take(kernel.run('e.Move(map[string]float64{"0.l": 1e5})').messages)
    assert (slider["value"], slider["max"]) == (1e5, 5)
    assert "se(l=100000," in panel.caption and panel.picture != first
    assert not kernel.run("e.Cov()").contents("comm_msg")

    other = Panel(kernel, "e")
    panel.take(kernel.published(other.begin_move("l of se", value=2000)))
    assert slider["value"] == 2000

    reset = panel.find(description="Reset")
    panel.take(
        m
        for m in kernel.published(panel.send(reset, method="custom", content={"event": "click"}))
        if m["content"]["comm_id"] in panel.models
    )
    assert (slider["value"], slider["max"], panel.picture) == (1, end, first)


def test_dates_and_durations(kernel):
    panel = Panel(
        kernel, DATES + 'e := gp.Explore("changepoint(se(l=2y), const)+noise", days, level)\ne'
    )
    assert panel.value(description="l of se (y)") == 2
    dates = panel.models[panel.find(description="at of changepoint")]["_options_labels"]
    panel.move("l of se (y)", value=1.5)
    panel.move("at of changepoint", index=dates.index("2020-03-01"))
    string = kernel.run("e.Cov()").text
    assert "l=1.5y" in string and "at=2020-03-01," in string


@pytest.mark.parametrize("state", [{"value": -1}, {"value": "1"}, {"value": None}, {"min": 9}])
def test_a_senseless_update_is_put_back(kernel, state):
    panel = Panel(kernel, 'gp.Explore("se")')
    slider = panel.models[panel.find(description="l of se")]
    before = dict(slider)
    slider |= state
    panel.move("l of se", **state)
    assert (slider, panel.pictures) == (before, 1)


def test_moves_during_a_cell_make_one_picture_after_it(kernel):
    panel = Panel(kernel, TOY + 'e := gp.Explore("se+noise", x, y)\ne')
    running = kernel.begin("for {}")
    for step in range(1, 51):
        panel.begin_move("l of se", value=step / 10)
    last = kernel.client.kernel_info()
    kernel.manager.interrupt_kernel()
    assert "interrupted" in kernel.collect(running).error
    panel.wait(last)
    assert panel.pictures == 2
    assert kernel.run("e.Cov()").text.startswith("se(l=5,")


def test_a_failure_at_one_position_is_shown_and_passes(kernel):
    panel = Panel(
        kernel,
        TOY
        + """
mine := gp.Term("mine(l)", func(a, b, p []float64) float64 {
    if p[0] > 5 { panic("<too long>") }
    for p[0] < 0.2 {}
    if p[0] > 3 && a[0] != b[0] { return -1 }
    return math.Exp(-math.Abs(a[0]-b[0]) / p[0])
})
gp.Explore("mine(l=1,sf=1)+noise(sn=0.1)", x, y, mine)""",
    )
    assert kernel.run('panic("a failed cell must not stop the sliders")').error
    panel.move("l of mine", value=4)
    assert "not positive" in panel.caption
    panel.move("l of mine", value=6)
    assert "panic: &lt;too long&gt;" in panel.caption
    endless = panel.begin_move("l of mine", value=0.1)
    next(kernel.published(endless))  # its echo
    kernel.manager.interrupt_kernel()
    panel.wait(endless)
    assert "interrupted" in panel.caption and panel.pictures == 1
    panel.move("l of mine", value=2)
    assert "mine(l=2," in panel.caption and panel.pictures == 2


def test_old_panels_are_closed(kernel):
    each = len(Panel(kernel, 'show(gp.Explore("const"))').models)
    Panel(kernel, 'show(gp.Explore("const"))')
    assert len(open_comms(kernel)) == each
    kernel.run('e := gp.Explore("const")\nfor range 22 { show(e) }')
    assert len(open_comms(kernel)) == 20 * each
    kernel.run("%reset")
    assert not open_comms(kernel)
