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
      sql_loss = sql_deviance(1),
      total = "events"
    )
  },
  gamma = function(s) {
    deviance_criterion(
      "gamma deviance",
      check_amounts,
      sql_loss = sql_deviance(2),
      no_split = "no predictor varies"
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
      sql_loss = sql_deviance(power),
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

#' A row of the table of criteria
#'
#' @param label String: what the loss is called.
#' @param value String: what a node's value is called.
#' @param parameters Named list of the loss's own arguments, checked. They join
#'   the settings.
#' @param check Function like `check_amounts()`, which refuses a response.
#' @param check_folds Function like `check_event_folds()`.
#' @param least Number: the lowest that a prediction interval may reach.
#' @param scores Function like `headline_scores()`: the scores that a fit stores
#'   from its rows. `fit_scores()` adds those that follow from its loss.
#' @param score_text Function like `headline_text()`: all those scores in words.
#' @param glance Named character vector: the columns that `glance()` adds, and
#'   the score in each.
#' @param total String: what the sum of the response is called beside an
#'   exposure. `NULL` if the loss takes no exposure.
#' @param usual Flag: does a fit's header leave the loss unnamed?
#' @param squares Flag: is the loss a sum of squares? Only then may it be
#'   combined with equations or an optimal search, and give scores without rows.
#' @param sums Flag: does the search need only sums, so that the rows may be
#'   elsewhere than in memory?
#' @param share Number: the share of the weight below a node's value, if that is
#'   a quantile.
#' @param sql_loss Function from export_sql_losses.R: the loss of a row.
#' @param no_split String: why a root that has a loss may have no split.
#' @param task String: its name among `tasks()`.
#' @param impurity For classes, a list from score_impurity.R.
#' @noRd
new_criterion <- function(
  label,
  value = "mean",
  parameters = NULL,
  check = function(y, used, name, fitting = TRUE) NULL,
  check_folds = function(y, fold) NULL,
  least = -Inf,
  scores = headline_scores,
  score_text = headline_text,
  glance = NULL,
  total = NULL,
  usual = FALSE,
  squares = FALSE,
  sql_loss = NULL,
  sums = FALSE,
  share = NULL,
  no_split = "no predictor varies",
  task = "regression",
  impurity = NULL
) {
  as.list(environment())
}

#' A row for the Poisson, gamma or Tweedie deviance
#'
#' @param label,check,no_split,... As for `new_criterion()`.
#' @noRd
deviance_criterion <- function(
  label,
  check,
  no_split = "no predictor divides the rows with a positive response",
  ...
) {
  new_criterion(
    label,
    check = check,
    check_folds = check_event_folds,
    least = 0,
    sums = TRUE,
    score_text = function(scores) {
      loss_score_text("deviance", scores$loss, scores$explained)
    },
    glance = c(deviance = "loss", deviance.explained = "explained"),
    no_split = no_split,
    ...
  )
}

#' A row for absolute error or the loss of another quantile
#'
#' @param label,value,... As for `new_criterion()`.
#' @param mean,column Strings: the mean loss's name in words and in `glance()`.
#' @noRd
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

#' A row for an impurity of classes
#'
#' @param label,impurity,... As for `new_criterion()`.
#' @noRd
class_criterion <- function(label, impurity, ...) {
  new_criterion(
    label,
    value = "class shares",
    score_text = class_score_text,
    sums = TRUE,
    task = "classification",
    impurity = impurity,
    ...
  )
}

#' @param settings List: a fit's settings.
#' @noRd
criterion_of <- function(settings) {
  if (!isTRUE(settings$criterion %in% names(criteria))) {
    abort_damaged("`criterion` is not valid.")
  }
  criteria[[settings$criterion]](settings)
}

#' Check a number that must lie strictly between two others
#'
#' @param x The argument's value.
#' @param name String: its name.
#' @param ends Numeric vector: the two numbers.
#' @param advice String to end the message with, or `NULL`.
#' @noRd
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

#' Refuse a response that is not positive
#'
#' @param y Double vector.
#' @param used Result of `rows_in_use()`.
#' @param name String: the response's name.
#' @param fitting Flag: is a tree to be fitted to it, and not just scored?
#' @noRd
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

#' A check like `check_amounts()` that allows zeros, but not zeros alone
#'
#' @param criterion String: the criterion's name.
#' @param needs String: what its response is.
#' @noRd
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

#' Warn if some fold's tree is grown on zeros alone
#'
#' @param y Double vector.
#' @param fold Result of `assign_folds()`.
#' @noRd
check_event_folds <- function(y, fold) {
  barren <- if (is.list(fold)) {
    !all(vapply(fold, function(one) any(y[one$train] > 0), NA))
  } else {
    length(unique(fold[which(y > 0 & fold > 0L)])) == 1L
  }
  if (barren) {
    warn(
      "folds",
      if (is.list(fold)) {
        "Some fold trains on no positive response, so it cannot test a tree. "
      } else {
        paste(
          "One fold holds every positive response, so cross-validation cannot",
          "test a tree on them. "
        )
      },
      "Use other `folds`, or limit the size directly."
    )
  }
}
