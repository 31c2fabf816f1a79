"""Reports what pytest and unittest ran. It runs in the project's own Python, which may be as old as 3.7."""

from __future__ import annotations

import json
import os
import re
import sys
import time
from contextlib import suppress
from typing import Any

FOLDER = os.environ.get("OMH_REPORTS", "")
FOCUS: dict[str, Any] = {}
with suppress(OSError), open(os.path.join(FOLDER, "focus.json"), encoding="utf-8") as focus_file:
    FOCUS = json.load(focus_file)
FILES = FOCUS.get("files")


def in_focus(file: object) -> bool:
    return FILES is None or os.path.realpath(str(file)) in FILES


def claim() -> bool:
    """False inside another runner's tests. From here on, any runner that starts is not counted."""
    if not FOLDER or os.environ.get("OMH_REPORTS") != FOLDER:
        return False
    os.environ["OMH_REPORTS"] = ""
    return True


def report(runner: str, cases: list[dict[str, Any]]) -> None:
    os.environ["OMH_REPORTS"] = FOLDER
    path = os.path.join(FOLDER, f"{time.time_ns() // 1000}-{os.getpid()}.{runner}")
    with open(f"{path}.part", "w", encoding="utf-8") as file:
        json.dump(cases, file)
    os.rename(f"{path}.part", path)


def case(file: str | None, names: list[str], status: str, message: str | None = None) -> dict[str, Any]:
    return {"file": file, "suites": names[:-1], "name": "".join(names[-1:]), "status": status, "message": message}


def leave_if_checker() -> None:
    words = list(getattr(sys, "orig_argv", [""] + getattr(sys, "argv", [])))[1:]
    program, *args = words[1:] if words[0] == "-m" else words
    command = " ".join([os.path.basename(program), *args])
    if re.search(FOCUS["checks"], command) and not re.search(FOCUS["writes"], command):
        os._exit(0)


class PytestListener:
    def __init__(self) -> None:
        self.cases: dict[str, dict[str, Any]] = {}
        self.files: dict[str, str] = {}
        self.root = ""

    def add(self, result: Any, status: str) -> None:
        if self.cases.get(result.nodeid, {}).get("status") == "failed":
            return
        address, bracket, parameters = result.nodeid.partition("[")
        file, *names = address.split("::")
        if names:
            names[-1] += bracket + parameters
        message = None
        if result.failed:
            crash = getattr(result.longrepr, "reprcrash", None)
            errors = "\n".join(re.findall(r"^E +(.*)", result.longreprtext, re.M))
            message = crash.message if crash else errors or result.longreprtext
        path = self.files.get(result.nodeid) or os.path.join(self.root, file)
        self.cases[result.nodeid] = case(path, names, status, message)

    def pytest_configure(self, config: Any) -> None:
        with suppress(Exception):
            self.root = str(getattr(config, "rootpath", None) or config.rootdir)
            if FOCUS:
                config.option.maxfail = 0
                config.option.continue_on_collection_errors = True
            if FILES is not None and config.pluginmanager.hasplugin("_cov"):
                config.pluginmanager.getplugin("_cov").options.cov_fail_under = 0

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        with suppress(Exception):
            self.files = {item.nodeid: str(getattr(item, "path", None) or item.fspath) for item in items}
            items[:] = [item for item in items if in_focus(self.files[item.nodeid])]

    def pytest_collectreport(self, report: Any) -> None:
        with suppress(Exception):
            if not report.passed:
                self.add(report, "unloadable" if report.failed else "skipped")

    def pytest_runtest_logreport(self, report: Any) -> None:
        with suppress(Exception):
            if report.failed or report.skipped or (report.passed and report.when == "call"):
                self.add(report, report.outcome)

    def pytest_sessionfinish(self, session: Any) -> None:
        with suppress(Exception):
            no_tests_collected = 5
            if FILES is not None and session.exitstatus == no_tests_collected:
                session.exitstatus = 0
            report("pytest", list(self.cases.values()))


class PytestFocus:
    """Keeps other test files from being imported. Before pytest 7 they are imported, and only not run."""

    def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
        is_module = collection_path.suffix == ".py" and collection_path.name != "__init__.py"
        return True if is_module and not in_focus(collection_path) else None


def listen_to_pytest(module: Any) -> None:
    get_config = module.get_config

    def with_listener(*args: Any, **options: Any) -> Any:
        config = get_config(*args, **options)
        with suppress(Exception):
            if claim():
                config.pluginmanager.register(PytestListener())
                if FILES is not None and sys.modules["_pytest"].version_tuple >= (7,):
                    config.pluginmanager.register(PytestFocus())
        return config

    module.get_config = with_listener


def locate(test: Any) -> tuple[str | None, list[str]]:
    """The file and the names of a unittest test. What stands in for a whole module has no names."""
    kind = type(test)
    if kind.__module__ == "unittest.loader":
        paths = [os.path.join(folder, *test._testMethodName.split(".")) + ".py" for folder in sys.path]
        file = next(filter(os.path.exists, paths), None)
        return (os.path.abspath(file), []) if file else (None, [test._testMethodName])
    if kind.__module__ in ("unittest.suite", "unittest.case", "doctest"):
        return None, [test.id()]
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return file and os.path.abspath(file), [kind.__qualname__, test._testMethodName]


def tests_in(suite: Any) -> list[Any]:
    return [test for each in suite for test in tests_in(each)] if hasattr(suite, "__iter__") else [suite]


def unittest_cases(result: Any, passed: list[Any]) -> list[dict[str, Any]]:
    outcomes: list[tuple[Any, str, str | None]] = [(test, "passed", None) for test in passed]
    outcomes += [(test, "skipped", None) for test, _ in result.skipped + result.expectedFailures]
    outcomes += [(test, "failed", "It passed, but is expected to fail.") for test in result.unexpectedSuccesses]
    outcomes += [(test, "failed", trace) for test, trace in result.failures + result.errors]
    cases = {}
    for reported, status, trace in outcomes:
        test = getattr(reported, "test_case", reported)
        # The error itself follows the traceback's last frame.
        message = trace and re.split(r'  File ".*\n(?:    .*\n)*', trace)[-1]
        unloadable = type(test).__name__ == "_FailedTest"
        cases[id(test)] = case(*locate(test), "unloadable" if unloadable else status, message)
    return list(cases.values())


def listen_to_unittest(module: Any) -> None:
    run = module.TextTestRunner.run

    def run_and_report(self: Any, test: Any) -> Any:
        if not claim():
            return run(self, test)
        passed: list[Any] = []
        make_result = self._makeResult

        def recording_result() -> Any:
            result = make_result()
            with suppress(Exception):
                add_success = result.addSuccess

                def record(one: Any) -> None:
                    passed.append(one)
                    add_success(one)

                result.addSuccess = record
            return result

        self._makeResult = recording_result
        if FOCUS:
            self.failfast = False
        with suppress(Exception):
            if FILES is not None:
                wanted = [one for one in tests_in(test) if in_focus(locate(one)[0])]
                test = sys.modules["unittest"].TestSuite(wanted)
                if not wanted:
                    report("unittest", [])
                    sys.exit(0)
        result = run(self, test)
        with suppress(Exception):
            report("unittest", unittest_cases(result, passed))
        return result

    module.TextTestRunner.run = run_and_report


def watched_spec(name: str, path: object, finders: list[Any]) -> Any:
    """The module's usual spec, whose loader also sets up the listener."""
    spec = next(filter(None, (finder.find_spec(name, path) for finder in finders)))
    execute = spec.loader.exec_module

    def execute_and_listen(module: Any) -> None:
        execute(module)
        with suppress(Exception):
            if module.__name__ == name:
                (listen_to_pytest if name == "_pytest.config" else listen_to_unittest)(module)

    spec.loader.exec_module = execute_and_listen
    return spec
