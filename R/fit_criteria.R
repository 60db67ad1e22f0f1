# The one table of criteria. Nothing else asks which one a fit has.
#
# A row is a function of the settings, so that its words and checks can use the
# loss's own parameter. The core knows the loss by the same name.
criteria <- list(
  squared_error = function(s) {
    new_criterion(
      "squared error",
      usual = TRUE,
      squares = TRUE,
      sums = TRUE,
      sql_loss = sql_squared
    )
  },
  absolute_error = function(s) {
    pinball_criterion(
      "absolute error",
      "median",
      "MAE",
      "mae",
      share = 0.5,
      sql_loss = sql_pinball(1, 1)
    )
  },
  poisson = function(s) {
    deviance_criterion(
      "Poisson deviance",
      check_counts("poisson", "counts or rates"),
      power = 1,
      total = "events"
    )
  },
  gamma = function(s) {
    deviance_criterion(
      "gamma deviance",
      check_amounts,
      power = 2
    )
  },
  tweedie = function(s) {
    power <- check_between(
      s$power,
      "power",
      1:2,
      " Power 1 is `criterion = \"poisson\"`, and 2 is `\"gamma\"`."
    )
    deviance_criterion(
      paste("Tweedie deviance of power", format_number(power, 7L)),
      check_counts("tweedie", "amounts of 0 or more"),
      parameters = list(power = power),
      power = power,
      total = "total"
    )
  },
  quantile = function(s) {
    share <- check_between(s$quantile, "quantile", 0:1)
    value <- paste(format_number(share, 7L), "quantile")
    pinball_criterion(
      paste("pinball loss of the", value),
      value,
      "mean pinball loss",
      "pinball",
      share = share,
      sql_loss = sql_pinball(share, 1 - share),
      parameters = list(quantile = share)
    )
  },
  gini = function(s) {
    class_criterion("Gini impurity", gini_impurity(), usual = TRUE)
  },
  entropy = function(s) class_criterion("entropy", entropy_impurity())
)

# A row of the table:
#   label, value   what the loss and a node's value are called
#   parameters     the loss's own arguments, checked, which join the settings
#   check          refuses a response, as `check_amounts()` does
#   variance_power the power of the mean that the variance goes with
#   least          the lowest that a prediction may be
#   score_text     puts the scores of `fit_scores()` into words
#   glance         the columns that `glance()` adds, and the score in each
#   total          what the summed response is called beside an exposure, or
#                  NULL if the loss takes none
#   usual          whether a fit's header leaves the loss unnamed
#   squares        whether the loss is a sum of squares
#   sums           whether the search needs only sums, and not the rows
#   share          the share of the weight below a value that is a quantile
#   sql_loss       writes the loss of a row in SQL
#   impurity       for classes, a list from score_impurity.R
new_criterion <- function(
  label,
  value = "mean",
  parameters = NULL,
  check = function(y, used, name, fitting = TRUE) NULL,
  variance_power = 0,
  least = -Inf,
  score_text = headline_text,
  glance = NULL,
  total = NULL,
  usual = FALSE,
  squares = FALSE,
  sql_loss = NULL,
  sums = FALSE,
  share = NULL,
  impurity = NULL
) {
  # As an environment, a row computes only the parts that are read.
  environment()
}

deviance_criterion <- function(
  label,
  check,
  power,
  ...
) {
  new_criterion(
    label,
    check = check,
    variance_power = power,
    sql_loss = sql_deviance(power),
    least = 0,
    sums = TRUE,
    score_text = function(scores) {
      loss_score_text("deviance", scores$loss, scores$explained)
    },
    glance = c(deviance = "loss", deviance.explained = "explained"),
    ...
  )
}

# `mean` and `column` name the mean loss in words and in `glance()`.
pinball_criterion <- function(label, value, mean, column, ...) {
  new_criterion(
    label,
    value,
    score_text = function(scores) {
      loss_score_text(mean, scores$mean_loss, scores$explained)
    },
    glance = stats::setNames(
      c("mean_loss", "explained"),
      paste0(column, c("", ".explained"))
    ),
    ...
  )
}

class_criterion <- function(label, impurity, ...) {
  new_criterion(
    label,
    value = "class shares",
    score_text = class_score_text,
    sums = TRUE,
    impurity = impurity,
    ...
  )
}

criterion_of <- function(settings) {
  if (!isTRUE(settings$criterion %in% names(criteria))) {
    abort_damaged("`criterion` is not valid.")
  }
  criteria[[settings$criterion]](settings)
}

# Checks a number that must lie strictly between two `ends`.
check_between <- function(x, name, ends, advice = NULL) {
  if (!is.numeric(x) || !isTRUE(x > ends[1L] & x < ends[2L])) {
    abort(
      "argument",
      "`", name, "` must be a number above ", ends[1L], " and below ", ends[2L],
      ", not ", describe(x), ".", advice
    )
  }
  as.double(x)
}

# Refuses a response `y` that is not positive in the rows `used`. `fitting` says
# whether a tree is to be fitted to it, and not just scored.
check_amounts <- function(y, used, name, fitting = TRUE) {
  bad <- which(y <= 0 & (used %||% TRUE))[1L]
  if (!is.na(bad)) {
    zero <- y[bad] == 0
    abort(
      "response",
      "`criterion = \"gamma\"` needs amounts above 0, but ", enumerate(name),
      " is ", if (zero) "0" else "negative", in_row(bad), ". ",
      if (zero) {
        "Leave such rows out, or use `criterion = \"tweedie\"`."
      } else {
        "Use another criterion."
      }
    )
  }
}

# Makes a check like `check_amounts()` that allows zeros, but not zeros alone.
check_counts <- function(criterion, needs) {
  function(y, used, name, fitting = TRUE) {
    extent <- core_extent(in_use(y, used))
    negative <- extent$least < 0
    if (negative || (fitting && extent$most == 0)) {
      abort(
        "response",
        "`criterion = \"", criterion, "\"` needs ", needs, ", but ",
        enumerate(name), " is ",
        if (negative) "negative" else "0 in every row",
        if (negative) in_row(which(y < 0 & (used %||% TRUE))[1L]),
        ". Use another criterion."
      )
    }
  }
}
