skip_if_not_installed("rpart")

convert <- function(...) {
  suppressMessages(as_cart(...), classes = "cartreg_import_message")
}

mixed_rows <- function(n = 300) {
  d <- data.frame(
    x = round(rnorm(n), 1),
    k = sample(-3:3, n, TRUE),
    f = factor(
      sample(c("b", "A", "c", "D"), n, TRUE),
      c("c", "z", "b", "D", "A")
    ),
    o = ordered(sample(c(1:3, 5), n, TRUE), 6:1),
    s = sample(c("north", "South", "east"), n, TRUE),
    l = runif(n) < 0.4,
    day = as.Date("2020-01-01") + sample(20, n, TRUE),
    w = sample(c(0.5, 1, 4), n, TRUE),
    years = runif(n, 0.2, 3)
  )
  signal <- d$x -
    d$k / 3 +
    (d$f %in% c("b", "D")) -
    (d$o > "3") +
    (d$s == "east") -
    d$l +
    (d$day > "2020-01-10")
  d$y <- signal + rnorm(n)
  d$two <- ifelse(d$y > 0.5, "yes", "No")
  d$three <- cut(d$y, c(-Inf, -0.5, 1, Inf), c("lo", "mid", "hi"))
  d$events <- rpois(n, d$years * exp(signal / 2 - 1))
  d
}

# Each is a response and the other arguments of rpart().
rpart_models <- list(
  anova = list(quote(y)),
  weighted = list(quote(y), weights = quote(w)),
  two = list(quote(two)),
  coded = list(quote(I(1e5 * (y > 0))), method = "class"),
  entropy = list(
    quote(three),
    weights = quote(w * 2),
    parms = list(split = "information")
  ),
  priors = list(quote(three), parms = list(prior = c(0.5, 0.25, 0.25))),
  loss = list(quote(two), parms = list(loss = matrix(c(0, 3, 1, 0), 2))),
  both = list(
    quote(three),
    weights = quote(w),
    parms = list(
      prior = c(0.25, 0.25, 0.5),
      loss = matrix(c(0, 1, 4, 2, 0, 1, 1, 3, 0), 3)
    )
  ),
  counts = list(quote(events), method = "poisson"),
  rates = list(quote(cbind(years, events)), weights = quote(w)),
  unshrunk = list(quote(cbind(years, events)), parms = list(shrink = 0))
)

grow_rpart <- function(model, d, ...) {
  formula <- eval(bquote(.(model[[1]]) ~ x + k + f + o + s + l + day))
  arguments <- c(list(formula, quote(d)), model[-1], cp = 0.002, xval = 0, ...)
  do.call(rpart::rpart, arguments)
}

same_predictions <- function(fit, old, rows) {
  ours <- function(type) predict(fit, rows, type = type)
  theirs <- function(type) unname(predict(old, rows, type = type))
  if (old$method != "class") {
    type <- if (old$method == "poisson") "rate" else "response"
    return(all.equal(ours(type), theirs("vector"), tolerance = 0))
  }
  labels <- function(x) utils::type.convert(as.character(x), as.is = TRUE)
  shares <- ours("prob")
  order <- match(labels(attr(old, "ylevels")), labels(colnames(shares)))
  all.equal(
    list(labels(ours("class")), unname(shares[, order])),
    list(labels(theirs("class")), theirs("prob")),
    tolerance = 1e-9
  )
}

# The node at which rpart leaves each row.
rpart_node <- function(old, rows) {
  old$frame$yval <- as.double(row.names(old$frame))
  rep_len(unname(predict(old, rows, type = "vector")), nrow(rows))
}

# Whether rpart routes each row by the splits alone.
needs_no_surrogate <- function(old, rows) {
  old$control$usesurrogate <- 0
  old$frame[as.character(rpart_node(old, rows)), "var"] == "<leaf>"
}

# New rows, with every value of `x` and `k` on one of the tree's cuts.
rows_on_cuts <- function(old, rows) {
  for (name in intersect(c("x", "k"), rownames(old$splits))) {
    cuts <- old$splits[rownames(old$splits) == name, "index"]
    rows[[name]] <- unname(cuts[sample.int(length(cuts), nrow(rows), TRUE)])
  }
  rows
}

for (name in names(rpart_models)) {
  test_that(paste("a converted tree predicts as rpart does:", name), {
    expect_for_seeds(1:4, function(seed) {
      set.seed(seed)
      d <- mixed_rows()
      if (seed > 2) {
        for (column in c("x", "f", "o", "l")) {
          d[sample(300, 40), column] <- NA
        }
        d[1:3, c("x", "k", "f", "o", "s", "l", "day")] <- NA
        d[4:6, c("y", "two", "three", "events")] <- NA
      }
      old <- grow_rpart(rpart_models[[name]], d)
      fit <- convert(old, d)
      rows <- rbind(d, mixed_rows(), rows_on_cuts(old, mixed_rows()))
      rows <- rows[needs_no_surrogate(old, rows), ]
      stopifnot(nrow(rows) > 500, count_leaves(fit) > 3)
      first_fault(lapply(
        list(fit, through_json(fit)),
        same_predictions,
        old,
        rows
      ))
    })
  })
}

test_that("without surrogates, missing values take rpart's larger side", {
  set.seed(1)
  d <- mixed_rows()
  old <- grow_rpart(rpart_models$weighted, d, maxsurrogate = 0)
  expect_silent(fit <- as_cart(old, d))
  rows <- mixed_rows()
  for (column in c("x", "k", "f", "o", "s", "l", "day")) {
    rows[sample(300, 60), column] <- NA
  }
  # Between children of one size, rpart stops at their parent.
  rows <- rows[
    old$frame[as.character(rpart_node(old, rows)), "var"] == "<leaf>",
  ]
  expect_gt(sum(!needs_no_surrogate(old, rows)), 50)
  expect_true(same_predictions(fit, old, rows))
  expect_true_rules(fit, rows)
})

test_that("the message counts the rows that surrogates would have moved", {
  old <- rpart::rpart(Ozone ~ ., airquality)
  moved <- sum(predict(convert(old), airquality) != predict(old, airquality))
  expect_gt(moved, 0)
  expect_message(
    as_cart(old, airquality),
    paste("moves", moved, "of the 153 rows"),
    class = "cartreg_import_message"
  )
  expect_message(as_cart(rpart::rpart(Species ~ ., iris)), "moves 0 of the 150")
})

test_that("losses and the path are those of rpart's predictions", {
  set.seed(2)
  d <- mixed_rows()
  for (model in rpart_models[c("weighted", "rates")]) {
    old <- grow_rpart(model, d)
    fit <- convert(old, d)
    expect_equal(sort(tree_nodes(fit)$loss), sort(old$frame$dev))
    expect_identical(sort(tree_nodes(fit)$n), sort(old$frame$n))
    expect_equal(
      deviance(fit, d),
      sum(old$frame$dev[old$frame$var == "<leaf>"])
    )
    path <- pruning_path(fit, d)
    expect_equal(path$rel_error, path$test_error)
    stump <- rpart::snip.rpart(old, 2:3)
    expect_true(same_predictions(prune_tree(fit, leaves = 2), stump, d))
  }
})

test_that("terms, subsets, offsets, odd names and levels are followed", {
  set.seed(3)
  d <- mixed_rows()
  d$`a b` <- d$x
  d$gap <- addNA(factor(ifelse(d$y > 1.5, NA, d$s)))
  d$at <- as.POSIXct("2020-01-01", "UTC") + round(d$x * 10)
  d$none <- ifelse(d$f == "b", 0, 1)
  outside <- rev(d$w)
  models <- list(
    rpart::rpart(log(years) + y ~ poly(x, 2) + scale(k) + factor(l), d),
    rpart::rpart(y ~ `a b` + k, d, subset = k > -2, weights = outside),
    rpart::rpart(y ~ x + k, d, subset = sample(300, 200)),
    rpart::rpart(y ~ gap + at, d),
    rpart::rpart(y ~ f + x, d, weights = none),
    rpart::rpart(events ~ x + offset(log(years)), d, method = "poisson"),
    rpart::rpart(l ~ y + x, d, method = "class", y = FALSE),
    rpart::prune(rpart::rpart(y ~ x + k, d, subset = log(k^2) * k > 0), 0.02),
    rpart::rpart(y ~ x, d, cp = 1),
    rpart::prune(rpart::rpart(three ~ x + k + f, d), cp = 0.05)
  )
  for (old in models) {
    rows <- d[needs_no_surrogate(old, d), ]
    expect_true(same_predictions(convert(old, d), old, rows))
  }
  expect_identical(nobs(convert(models[[2]], d)), sum(d$k > -2))
  cells <- as.data.frame(Titanic)
  old <- rpart::rpart(Survived ~ ., cells, weights = Freq)
  expect_true(same_predictions(convert(old, cells), old, cells))
})

test_that("a term learns from the rows outside the subset too", {
  set.seed(1)
  d <- data.frame(x = rnorm(300), z = runif(300), w = runif(300))
  d$y <- d$x + d$z + rnorm(300, sd = 0.3)
  some <- sample(300, 240)
  models <- list(
    rpart::rpart(y ~ scale(x) + z, d, subset = some),
    rpart::rpart(y ~ poly(x, 2) + z, d, subset = some, weights = w^2),
    rpart::rpart(y ~ splines::ns(x, 3), d, subset = z > 0.1)
  )
  for (old in models) {
    expect_true(same_predictions(convert(old, d), old, d))
  }
  expect_error(as_cart(models[[1]], d[some, ]), class = "cartreg_data_error")
})

test_that("update() keeps the priors and the loss matrix", {
  d <- rpart::kyphosis
  parms <- list(prior = c(0.6, 0.4), loss = matrix(c(0, 3, 1, 0), 2))
  fit <- convert(rpart::rpart(Kyphosis ~ ., d, parms = parms), d)
  expect_warning(again <- update(fit), class = "cartreg_edited_warning")
  expect_equal(again$settings$priors, c(absent = 0.6, present = 0.4))
  expect_equal(unname(again$settings$costs), parms$loss)
})

test_that("a tie between classes goes to rpart's choice", {
  d <- data.frame(x = 1:4, y = c(10, 9, 10, 9))
  d$y <- factor(d$y, c(10, 9, 8))
  old <- rpart::rpart(y ~ x, d)
  expect_identical(as.character(predict(convert(old), d)), rep("10", 4))
  # By bytes "B" comes first, and in most locales "a" does.
  d$y <- c("a", "B", "a", "B")
  old <- rpart::rpart(y ~ x, d)
  attr(old, "ylevels") <- c("a", "B")
  old$y <- c(1L, 2L, 1L, 2L)
  expect_identical(as.character(predict(convert(old), d)), rep("a", 4))
})

test_that("a converted tree is checked, edited and exported as any other", {
  air <- transform(airquality, Month = factor(Month))
  fit <- convert(rpart::rpart(Ozone ~ ., air), air)
  expect_match(printed_lines(fit), "^Converted from rpart", all = FALSE)
  expect_match(printed_lines(through_json(fit)), "^Converted", all = FALSE)
  expect_match(tree_rules(fit)$rule[1], "Temp < 82.5", fixed = TRUE)
  expect_true_rules(fit, air)
  error <- air$Ozone - predict(fit, air)
  expect_equal(rmse(fit), sqrt(mean(error^2, na.rm = TRUE)))
  expect_equal(deviance(fit), sum(error^2, na.rm = TRUE))
  expect_equal(sum(leaf_report(fit, air)$n), 116)
  expect_output(print(explain_split(fit, air)), "made by rpart")

  moved <- set_split(fit, air, 1, Temp < 85, grow = FALSE)
  means <- tapply(air$Ozone, air$Temp >= 85, mean, na.rm = TRUE)
  expect_equal(tree_rules(moved)$prediction, as.vector(means))
  expect_warning(
    again <- update(fit, data = air),
    class = "cartreg_edited_warning"
  )
  expect_gte(min(tree_rules(again)$n), 7)

  con <- local_database("SQLite")
  air$id <- seq_len(nrow(air))
  store_rows(con, air)
  expect_equal(score_rows(con, fit), predict(fit, air))
})

test_that("text() after plot() draws nothing", {
  fit <- cart_regressor(mpg ~ wt, mtcars)
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  grDevices::dev.control("enable")
  plot(fit)
  drawn <- length(grDevices::recordPlot()[[1]])
  expect_invisible(text(fit, use.n = TRUE, cex = 0.8, pretty = 0))
  expect_length(grDevices::recordPlot()[[1]], drawn)
})

test_that("other models and other rows are refused", {
  old <- rpart::rpart(mpg ~ wt + hp, mtcars, weights = gear, minsplit = 5)
  refused <- function(data, pattern) {
    expect_error(as_cart(old, data), pattern, class = "cartreg_data_error")
  }
  refused(mtcars[-1, ], "has 31 rows")
  refused(transform(mtcars, wt = wt + 1), "other leaves")
  refused(transform(mtcars, mpg = mpg + 1), "`mpg` has other values")
  refused(transform(mtcars, gear = 1), "weights differ")
  refused(mtcars[c("mpg", "wt", "hp")], "`gear` cannot be found")
  old$call$data <- quote(long_gone)
  expect_error(as_cart(old), "`data` is missing", class = "cartreg_error")
  expect_error(as_cart(lm(mpg ~ wt, mtcars)), class = "cartreg_argument_error")
  old <- rpart::rpart(mpg ~ wt + offset(gear), mtcars)
  expect_error(as_cart(old), "offset", class = "cartreg_import_error")
  skip_if_not_installed("survival")
  old <- rpart::rpart(survival::Surv(mpg, am) ~ wt, mtcars)
  expect_error(as_cart(old), "\"exp\"", class = "cartreg_import_error")
})

test_that("a blank class is refused by name", {
  blank <- transform(iris, Species = sub("setosa", "", Species))
  expect_error(as_cart(rpart::rpart(Species ~ ., blank), blank), "is blank")
})
