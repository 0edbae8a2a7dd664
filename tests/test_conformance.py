"""Jupyter's own test suite for kernels, which checks each message against its schema."""

import jupyter_kernel_test


class TestKernel(jupyter_kernel_test.KernelTests):
    kernel_name = "gpnb"
    language_name = "go"
    file_extension = ".go"

    code_hello_world = 'fmt.Println("hello, world")'
    code_stderr = 'import "os"\nfmt.Fprintln(os.Stderr, "oops")'
    code_generate_error = 'panic("oops")'
    code_page_something = "??gp.Fit"
    code_inspect_sample = "gp.Fit"
    code_clear_output = "clearOutput()"
    completion_samples = [
        {"text": "math.Sqr", "matches": ["Sqrt", "Sqrt2", "SqrtE", "SqrtPhi", "SqrtPi"]},
        {"text": 'gp.Cov("se+matern', "matches": ["matern", "matern12", "matern32", "matern52"]},
    ]
    complete_code_samples = ["1", "x := 1", "func f() {\n}", "%who", ""]
    incomplete_code_samples = ["func f() {", "x := 1 +", "s := `a", "f(1,"]
    invalid_code_samples = ["x := )", "1 2"]
    code_execute_result = [
        {"code": "6 * 7", "result": "42"},
        {"code": "[]int{1, 2}", "result": "[1 2]"},
        {"code": 'gp.Data("toy")', "mime": "text/html"},
    ]
    code_display_data = [
        {"code": 'show(gp.Data("toy"))', "mime": "text/html"},
        {"code": 'show(gp.Cov("se(l=1,sf=1)").Plot())', "mime": "image/png"},
    ]
    code_history_pattern = "6 ? 7"
    supported_history_operations = ("tail", "range", "search")


class TestWelcome(jupyter_kernel_test.IopubWelcomeTests):
    kernel_name = "gpnb"
    support_iopub_welcome = True
