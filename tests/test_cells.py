"""What a user does in a notebook, through jupyter_client."""

import base64

import pytest
from frontend import TIMEOUT, started

TOY = """
x := []float64{-1.5, -1, -0.75, -0.4, -0.25, 0}
y := []float64{-1.65, -1.1, -0.33, 0.22, 0.55, 0.88}
"""


def assert_picture(cell):
    assert base64.b64decode(cell.result["image/png"]).startswith(b"\x89PNG")


def test_fit_predict_plot(kernel):
    model = kernel.run(TOY + 'm := gp.Fit("se+noise(sn=0.3)", x, y)\nm').result
    assert "<table" in model["text/html"] and "evidence" in model["text/plain"].lower()
    prediction = kernel.run("m.Predict(0.2)").result
    assert "<table" in prediction["text/html"] and "latent sd" in prediction["text/plain"]
    assert_picture(kernel.run("m.Plot()"))


def test_co2_has_a_yearly_cycle(kernel):
    kernel.run('co2 := gp.Data("co2")')
    fit = 'gp.Fit("se(l=1)+periodic(nu)+noise", co2.Col("year"), co2.Col("ppm"))'
    assert_picture(kernel.run(f"m := {fit}\nm.Plot()"))
    assert float(kernel.run('m.Param("1.nu")').text) == pytest.approx(1, abs=0.01)

    fit = 'gp.Fit("se+se*periodic(nu)+noise", co2.Col("year"), co2.Col("ppm"))'
    assert_picture(kernel.run(f"{fit}.Plot(gp.Range(1958, 2020))"))


def test_plots_keep_their_place_among_text(kernel):
    cell = kernel.run(
        TOY + 'for _, k := range []string{"se+noise", "matern32+noise"} {\n'
        "fmt.Println(k); show(gp.Fit(k, x, y).Plot()) }"
    )
    shown = [
        c.get("text") or "image/png" in c["data"] for c in cell.contents("stream", "display_data")
    ]
    assert [s for s in shown if s] == ["se+noise\n", True, "matern32+noise\n", True]


def test_bad_input_is_a_clear_error(kernel):
    kernel.run(TOY)
    for call, words in [
        ('gp.Fit("se+noise", x, y[1:])', ["6", "5"]),
        ('gp.Fit("se+noise", [][]float64{{0, 1}, {2}}, y[:2])', ["row"]),
        ('gp.Fit("se+noise", []float64{}, []float64{})', ["x"]),
        ('gp.Fit("se+noise", []float64{0, math.Inf(1)}, y[:2])', ["Inf", "row"]),
        ('gp.Fit("se(len=1)", x, y)', ['no parameter "len"', "^"]),
    ]:
        error = kernel.run(call).error
        assert all(word in error for word in words) and "goroutine" not in error, error
        assert kernel.run("len(x)").text == "6"


@pytest.mark.parametrize("mode", ["message", "signal"])
def test_interrupt_keeps_the_state(mode):
    with started(interrupt_mode=mode) as kernel:
        kernel.run("keep := 42")
        kernel.manager.interrupt_kernel()  # with nothing to interrupt
        kernel.run("time.Sleep(time.Second / 4)")  # takes that interrupt, if it comes late
        for code in ["for {}", "time.Sleep(time.Hour)", "<-make(chan int)"]:
            request = kernel.begin(code)
            kernel.manager.interrupt_kernel()
            assert "interrupt" in kernel.collect(request).error.lower()
            assert kernel.is_idle()
        assert kernel.run("keep").text == "42"


def test_a_long_fit_shows_progress_and_can_be_interrupted(kernel):
    kernel.run("""
        x, y := make([]float64, 5000), make([]float64, 5000)
        for i := range x { x[i] = float64(i) / 100; y[i] = math.Sin(x[i]) + rand.NormFloat64() }""")
    request = kernel.begin('for { gp.Fit("se+noise", x, y) }')
    bar = next(m for m in kernel.published(request) if m["msg_type"] == "display_data")["content"]
    assert "<progress" in bar["data"]["text/html"]
    kernel.manager.interrupt_kernel()
    cell = kernel.collect(request)
    assert "interrupt" in cell.error.lower()
    assert cell.contents("update_display_data")[-1]["data"] == {}
    assert kernel.is_idle()
    assert kernel.run("len(x)").text == "5000"


def test_a_failure_aborts_the_cells_sent_with_it(kernel):
    blocker = kernel.begin("for {}")  # so that all three are queued
    requests = [kernel.client.execute(code) for code in ["a := 1", "a++"]]
    kernel.manager.interrupt_kernel()
    assert kernel.reply(blocker)["status"] == "error"
    assert [kernel.reply(r)["status"] for r in requests] == ["aborted", "aborted"]
    assert "undefined: a" in kernel.run("a").error


def test_input(kernel):
    request = kernel.client.execute("var n int; fmt.Scan(&n); 2 * n", allow_stdin=True)
    assert kernel.client.get_stdin_msg(timeout=TIMEOUT)["msg_type"] == "input_request"
    kernel.client.input("21")
    assert kernel.collect(request).text == "42"


def test_silent_cells_and_user_expressions(kernel):
    cell = kernel.run(
        "n := 3; fmt.Println(n)", silent=True, user_expressions={"a": "n*n", "b": "m"}
    )
    assert cell.messages == [] and cell.reply["execution_count"] == 0
    values = cell.reply["user_expressions"]
    assert values["a"]["data"]["text/plain"] == "9" and values["b"]["status"] == "error"


def test_completion_counts_code_points(kernel):
    reply = kernel.reply(kernel.client.complete('_ = "😀"; math.Flo + 1', 17))
    assert "Floor" in reply["matches"]
    assert (reply["cursor_start"], reply["cursor_end"]) == (14, 17)


def test_a_slip_gets_its_mend_and_nothing_runs(kernel):
    kernel.run('iris := gp.Data("iris")')
    cell = kernel.run('fmt.Println("begun")\n\t名 := iris.Haed(3)')
    assert cell.printed == ""
    message, line, caret, end = cell.error.split("\n")
    assert message.endswith("did you mean Head?")
    assert (line, caret) == ("  名 := iris.Haed(3)", "  \u3000         ^")
    assert end == "Nothing in this cell ran."


def test_columns_complete_before_the_cell_has_run(kernel):
    before = '𝑡 := gp.Data("co2").Drop("ppm")\ngp.Fit("se['
    reply = kernel.reply(kernel.client.complete(before + ']", 𝑡, y)', len(before)))
    assert "year" in reply["matches"] and "ppm" not in reply["matches"]
    assert reply["cursor_start"] == reply["cursor_end"] == len(before)
    assert "undefined: 𝑡" in kernel.run("𝑡").error
