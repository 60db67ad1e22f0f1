# The functions that code from as_code() may call. It includes those it needs.
# Numbers are floats, NaN if missing, and act as in R where Python would raise.
import datetime
import math
import operator


def _missing(x):
    # The NA of pandas is neither equal nor unequal to itself.
    return x is None or type(x).__name__ == "NAType" or x != x


def _number(x):
    return math.nan if _missing(x) or x == "" else float(x)


def _category(x):
    if _missing(x):
        return None
    if isinstance(x, str):
        return x
    if str(x) in ("True", "False"):
        return str(x).upper()
    return ("%.15g" % (x + 0.0)).replace("inf", "Inf")


def _logical(x):
    if _missing(x) or x == "":
        return None
    key = x.upper() if isinstance(x, str) else x
    return {0: False, 1: True, "0": False, "1": True, "FALSE": False, "TRUE": True}[key]


def _date(x):
    """Days since 1970."""
    if _missing(x) or x == "":
        return math.nan
    if isinstance(x, str):
        x = datetime.date.fromisoformat(x)
    return x.toordinal() - 719163.0


def _time(x, zone=None):
    """Seconds since 1970. `zone` is for a time that has none."""
    if _missing(x) or x == "":
        return math.nan
    if isinstance(x, str):
        x = datetime.datetime.fromisoformat(x.replace("Z", "+00:00"))
    if not (x.tzinfo or zone):
        raise ValueError("The tree was not fitted in UTC, so give %s a time zone." % x)
    return x.replace(tzinfo=x.tzinfo or zone).timestamp()


def _duration(x, unit):
    if isinstance(x, datetime.timedelta):
        return x / datetime.timedelta(**{unit: 1})
    return _number(x)


def _exposure(x):
    if x < 0:
        raise ValueError("The exposure is negative.")
    return x


def _rank(x, levels):
    return levels.index(x) + 1.0 if x in levels else math.nan


def _fill(x, otherwise):
    return otherwise if math.isnan(x) else x


def _within(x, lower, upper, otherwise=math.nan):
    return otherwise if math.isnan(x) else min(max(x, lower), upper)


def _slope(x, lower, upper, centre):
    return _within(x, lower, upper, centre) - centre


def _logistic(x):
    return [1 / (1 + _exp(x)), 1 / (1 + _exp(-x))]


def _softmax(scores, lower, upper):
    scores = [_within(x, lower, upper) for x in scores]
    odds = [math.exp(x - max(scores)) for x in scores]
    return [x / sum(odds) for x in odds]


def _reweighted(shares, weights):
    shares = [share * weight for share, weight in zip(shares, weights)]
    return [x / sum(shares) for x in shares]


def _cheapest(shares, costs):
    expected = {k: sum(map(operator.mul, shares, costs[k])) for k in costs}
    least = min(expected.values())
    return next(k for k in costs if expected[k] <= least * (1 + 1e-12))


def _known(function, x, y):
    return math.nan if _missing(x) or _missing(y) else float(function(x, y))


def _and(x, y):
    return 0.0 if x == 0 or y == 0 else _known(lambda *_: 1, x, y)


def _or(x, y):
    return 1.0 if abs(x) > 0 or abs(y) > 0 else x + y


def _ifelse(test, yes, no):
    return test if math.isnan(test) else yes if test else no


def _divide(x, y):
    return x / y if y else x * math.copysign(math.inf, y)


def _power(x, y):
    if x < 0 and y % 1 != 0:
        return math.nan
    try:
        return math.pow(x, y)
    except (ValueError, OverflowError):
        return -math.inf if x < 0 and y % 2 == 1 else math.inf


def _sqrt(x):
    return math.sqrt(x) if x >= 0 else math.nan


def _exp(x):
    return math.inf if x > 709.782712893384 else math.exp(x)


def _log(x, function=math.log, pole=0):
    return function(x) if x > pole else -math.inf if x == pole else math.nan


def _whole(function, x):
    return float(function(x)) if math.isfinite(x) else x
