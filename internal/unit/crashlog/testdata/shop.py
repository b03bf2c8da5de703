"""Code that crashes in the ways that the tests need."""


class Rejected(Exception):
    pass


def divide(a, b):
    note = "x = 1, y"
    return a / b if note else 0


def wrap(a, b, label="p, q = 2"):
    try:
        return divide(a, b)
    except ZeroDivisionError as error:
        raise ValueError("bad\n  second line") from error


def reject():
    raise Rejected


def recurse(n):
    return recurse(n + 1)


def spread(a):
    return divide(
        a,
        0,
    )


def group():
    errors = []
    for call in (reject, lambda: wrap(10, 0)):
        try:
            call()
        except Exception as error:
            errors.append(error)
    raise ExceptionGroup("many", [errors[0], ExceptionGroup("inner", errors[1:])])  # noqa: F821
