#' Guided trees: a model on one page
#'
#' `search = "guided"` fits a model that prints on one page and predicts about
#' as well as a random forest, for numbers, rates and classes. It is a table of
#' terms that all rows share, like a scorecard or a tariff, and a small tree
#' that corrects it where predictors interact. [cart_regressor()] describes the
#' search and its arguments.
#'
#' @section Reading the page:
#' A row starts from the number that [print()] gives first. It takes every
#' shared term that applies to it. Then it goes down the tree, and at each node
#' takes the amount after the colon and that node's own terms.
#'
#' | Term | What it adds |
#' |---|---|
#' | `area (1500) +62/unit [800,3000]` | 62 for each unit above 1500 |
#' | `rooms +5000 if >3` | 5000 if there are more than 3 rooms |
#' | `type -800 if {flat, loft}` | -800 for those levels |
#' | `age +300 if missing` | 300 if the age is missing |
#'
#' The number in round brackets is the predictor's typical value. A slope adds 0
#' there, and works both ways: an area of 1400 adds -6200. It is flat outside
#' the range in square brackets, so any value beyond it, the typical one too,
#' counts as the nearer end. The slopes of an ordered factor are for each level,
#' and those of dates for each day. A missing value takes only a term that says
#' `if missing`, and a new level takes none.
#'
#' The total is held within the limits that the page states, so no prediction
#' runs away beyond the training rows. What it means depends on the loss:
#'
#' * **Squared error.** The total is the prediction.
#' * **Poisson, gamma and Tweedie.** Terms are printed as multipliers. `x1.2`
#'   raises the rate by a fifth, and the slope `x1.2 per 10` does so for each 10
#'   units. The prediction is the rate times any exposure.
#' * **Two classes.** The total is the log-odds of the event, whose probability
#'   is `plogis(total)`. It is never exactly 0 or 1.
#' * **More classes.** Each term names the class whose total it adds to. The
#'   probabilities are in proportion to `exp(total)`. This may need more than a
#'   page.
#'
#' The numbers are rounded to the digits that matter, and the rounded model is
#' the model: the page gives the same predictions as [predict()] and [as_sql()].
#' A very small slope is written for a larger step, as in `-0.4 per 10000`.
#' Each predictor starts a new line, unless the model then needs more than 66
#' lines and would fit in them if predictors shared lines.
#'
#' @section Limits:
#' The search tells apart the 62 commonest levels of a factor, and the others
#' get no terms, so group the levels of a larger one first. With the default
#' `max_terms`, terms are chosen among the 40 predictors that matter most, and
#' splits among the first 14 of those.
#'
#' @section Working with the model:
#' * `plot(fit, type = "effects")` draws each predictor's shared curve, and
#'   [coef()][coef.cart_regressor] gives the coefficients as a table.
#' * **Contributions** and reasons are on the scale of the total: the logarithm
#'   of the prediction for multipliers, and the log-odds for two classes. With
#'   more classes they explain the predicted class's total less the mean total.
#'   A term counts for its predictor, and a node's amount for the predictor that
#'   splits its parent. The `(baseline)` is the starting number, with what a
#'   limit, priors or an exposure add. [explain_prediction()] shows the steps.
#' * **Tables and pictures of nodes** give what their training rows showed: the
#'   mean, or the class shares. Predictions differ among the rows of a leaf, so
#'   [leaf_report()] gives their mean, and [gains_table()] goes by tenths.
#' * [refit_tree()] keeps the splits and terms, and refits the coefficients.
#'   [set_split()] changes a split. [prune_tree()] drops branches with their
#'   terms, and changes no other coefficient, so `refit_tree()` may then improve
#'   the fit. It needs the training rows as `data`.
#' * A classifier's metrics on a lazy table fetch a row for each distinct
#'   probability, up to the limit in [cartreg-databases].
#'
#' @examples
#' fit <- cart_regressor(Ozone ~ ., airquality, search = "guided")
#' fit
#' plot(fit, type = "effects")
#' explain_prediction(fit, airquality[1, ])
#'
#' cart_classifier(Survived ~ ., Titanic, search = "guided")
#' @concept scorecard
#' @concept distillation
#' @name cartreg-guided
NULL
