# One tree from each library, with the same limits, starting from a data frame
# whose response is `y`. Each returns a function that predicts a data frame.

#' @param data A data frame.
#' @param depth,threads Whole numbers.
#' @param folds Whole number of folds: 10, or 0 for no cross-validation.
#' @param loss List: the arguments that choose a library's loss.
fit_cartreg <- function(data, depth, threads, folds = 0, loss = list()) {
  settings <- list(
    max_depth = depth,
    min_samples_split = 20,
    min_samples_leaf = 7,
    prune = if (folds > 0) "min" else "none",
    threads = threads
  )
  entry <- if (is.factor(data$y)) {
    cartreg::cart_classifier
  } else {
    cartreg::cart_regressor
  }
  fit <- do.call(entry, c(y ~ ., quote(data), settings, loss))
  function(rows) predict(fit, rows, threads = threads)
}

fit_rpart <- function(data, depth, threads, folds = 0) {
  fit <- rpart::rpart(
    y ~ .,
    data,
    maxdepth = depth,
    minsplit = 20,
    minbucket = 7,
    cp = 0,
    xval = folds,
    maxcompete = 0,
    maxsurrogate = 0
  )
  function(rows) predict(fit, rows)
}

# The quickest way from a data frame to a matrix; factors become codes from 0.
predictor_matrix <- function(data) {
  columns <- lapply(data[names(data) != "y"], function(x) {
    if (is.factor(x)) as.integer(x) - 1 else x
  })
  do.call(cbind, columns)
}

fit_lightgbm <- function(data, depth, threads, loss = list()) {
  params <- list(
    objective = "regression",
    learning_rate = 1,
    max_depth = depth,
    num_leaves = 2^depth,
    min_data_in_leaf = 7,
    min_sum_hessian_in_leaf = 0,
    cat_l2 = 0,
    cat_smooth = 0,
    min_data_per_group = 1,
    max_cat_threshold = 256,
    num_threads = threads,
    verbose = -1
  )
  if (length(loss) > 0) {
    # Its default, without which other objectives can make an empty child.
    params$min_sum_hessian_in_leaf <- 1e-3
  }
  params[names(loss)] <- loss
  factors <- setdiff(names(Filter(is.factor, data)), "y")
  rows <- lightgbm::lgb.Dataset(
    predictor_matrix(data),
    params,
    label = if (is.factor(data$y)) as.integer(data$y) - 1 else data$y,
    categorical_feature = if (length(factors) > 0) factors
  )
  fit <- lightgbm::lgb.train(params, rows, nrounds = 1, serializable = FALSE)
  function(rows) {
    predict(fit, predictor_matrix(rows), params = list(num_threads = threads))
  }
}

fit_xgboost <- function(data, depth, threads) {
  params <- list(
    eta = 1,
    lambda = 0,
    max_depth = depth,
    min_child_weight = 7,
    nthread = threads
  )
  predictors <- function(rows) rows[names(rows) != "y"]
  rows <- xgboost::xgb.QuantileDMatrix(
    predictors(data),
    label = data$y,
    nthread = threads
  )
  fit <- xgboost::xgb.train(params, rows, nrounds = 1, verbose = 0)
  function(rows) predict(fit, predictors(rows))
}

libraries <- list(
  cartreg = fit_cartreg,
  rpart = fit_rpart,
  LightGBM = fit_lightgbm,
  XGBoost = fit_xgboost
)
