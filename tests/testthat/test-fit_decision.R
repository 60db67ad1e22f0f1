# Three groups of 100 loans, of which 2, 10 and 40 are bad.
loans <- data.frame(
  x = rep(1:3, each = 100),
  y = rep(rep(c("bad", "good"), 3), c(2, 98, 10, 90, 40, 60))
)
groups <- data.frame(x = 1:3)
loan_tree <- function(...) cart_classifier(y ~ x, loans, max_depth = 2, ...)
called <- function(fit) as.character(predict(fit, groups))
bad_chance <- function(fit) predict(fit, groups, type = "prob")[, "bad"]

test_that("each leaf predicts the class that is cheapest for its own rows", {
  for (seed in 1:30) {
    set.seed(seed)
    labels <- letters[seq_len(2L + seed %% 4L)]
    count <- length(labels)
    data <- data.frame(x = runif(120), z = runif(120), w = runif(120))
    data$y <- factor(sample(rep_len(labels, 120)))
    costs <- matrix(rexp(count^2), count, dimnames = list(labels, labels))
    given <- costs[sample(count), sample(count)]
    if (seed %% 3L == 0L) {
      given <- stats::setNames(rexp(count), labels)
      costs[] <- given * (1 - diag(count))
    }
    plain <- cart_classifier(y ~ x + z, data, weights = w, max_depth = 3)
    fit <- update(plain, costs = given)
    leaf <- predict(fit, data, type = "leaf")
    paid <- rowsum(data$w * costs[data$y, ], leaf)
    cheapest <- labels[apply(paid, 1L, which.min)]
    expect_identical(as.character(tree_rules(fit)$prediction), cheapest)
    expect_identical(fitted(fit), predict(fit, data))
    expect_identical(predict(set_decision(plain, costs = given)), fitted(fit))
    expect_identical(predict(fit, type = "prob"), predict(plain, type = "prob"))
    expect_equal(fit$scores$cost, sum(apply(paid, 1L, min)) / sum(data$w))
    expect_equal(
      glance(fit)$accuracy,
      stats::weighted.mean(fitted(fit) == data$y, data$w)
    )
  }
})

test_that("the first class wins a tie in cost, and a threshold is strict", {
  expect_identical(
    called(loan_tree(costs = c(bad = 9))),
    c("good", "bad", "bad")
  )
  at <- function(p) called(set_decision(loan_tree(), threshold = p))
  expect_identical(at(0.1), c("good", "good", "bad"))
  expect_identical(at(0.099), c("good", "bad", "bad"))
  expect_identical(at(0), rep("bad", 3))
  expect_identical(at(1), rep("good", 3))
  pure <- cart_classifier(1:2, c("a", "b"), costs = c(a = 1e20))
  expect_identical(as.character(fitted(pure)), c("a", "b"))
})

test_that("the event is the rarer class, unless it is named", {
  event <- function(...) {
    fit <- cart_classifier(...)
    fit$response$classes[event_of(fit)]
  }
  expect_identical(event(y ~ x, loans), "bad")
  expect_identical(event(y ~ x, loans, class_weights = c(bad = 99)), "bad")
  expect_identical(event(y ~ x, loans, event = "good"), "good")
  expect_identical(event(1:2, c("a", "b")), "b")
  expect_identical(event(1:2, c("a", "b"), priors = c(a = 0.1, b = 0.9)), "a")
  expect_identical(event(1:2, c(TRUE, FALSE), event = FALSE), "FALSE")
  expect_identical(event(1:2, c(1e5, 2e5), event = 1e5), "100000")
  expect_null(event_of(cart_classifier(Species ~ ., iris)))
})

test_that("priors give the probabilities of the population that was sampled", {
  tenth <- data.frame(x = rep(1:3, each = 2), y = c("bad", "good"))
  tenth$n <- c(2, 98, 10, 90, 40, 60)
  priors <- c(good = 2480, bad = 52) / 2532
  for (by_class in list(NULL, "balanced", c(bad = 7))) {
    fit <- cart_classifier(
      y ~ x,
      tenth,
      counts = n,
      max_depth = 2,
      class_weights = by_class,
      priors = priors
    )
    expect_equal(bad_chance(fit), c(2 / 982, 10 / 910, 40 / 640))
    expect_equal(tree_rules(fit)$event_rate, c(0.02, 0.1, 0.4))
    expect_equal(deviance(fit, tenth), deviance(fit))
  }
})

test_that("held-out scores are those of each fold's own decisions", {
  fold <- rep_len(c(1, 2, 3, 1, 2, 1, 1), 300)
  decision <- list(costs = c(bad = 4), priors = c(bad = 0.3, good = 0.7))
  grow <- function(...) do.call(cart_classifier, c(list(y ~ x, ...), decision))
  fit <- grow(loans, prune = "min", folds = fold, max_depth = 1)
  class <- character(300)
  chance <- double(300)
  for (k in 1:3) {
    own <- grow(loans[fold != k, ], max_depth = 1)
    class[fold == k] <- as.character(predict(own, loans[fold == k, ]))
    chance[fold == k] <- predict(own, loans[fold == k, ], type = "prob")[, 1L]
  }
  bad <- loans$y == "bad"
  expect_equal(fit$validation$accuracy, mean(class == loans$y))
  missed <- tapply(class != loans$y, loans$y, mean)
  expect_equal(fit$validation$cost, sum(c(0.3 * 4, 0.7) * missed))
  expect_equal(fit$validation$brier, mean((chance - bad)^2))
  expect_equal(through_json(fit)$validation, fit$validation)
})

test_that("held-out scores of another decision are not shown", {
  fit <- cart_classifier(y ~ x, loans)
  held_out <- function(fit) grep("^Cross", printed_lines(fit), value = TRUE)
  expect_identical(held_out(set_decision(fit, "good")), held_out(fit))
  costed <- set_decision(fit, costs = c(bad = 5))
  expect_match(held_out(costed), "^Cross-validated Brier score [0-9.]+$")
  expect_match(held_out(update(costed)), "mean cost")
  corrected <- set_decision(fit, priors = c(bad = 0.5, good = 0.5))
  expect_length(held_out(corrected), 0L)
  expect_identical(printed_lines(through_json(costed)), printed_lines(costed))
})

test_that("set_decision() keeps what is left out, and NULL removes it", {
  plain <- loan_tree()
  costed <- set_decision(plain, costs = c(bad = 20))
  expect_identical(called(set_decision(costed, "good")), called(costed))
  expect_equal(set_decision(costed, costs = NULL), plain)
  cut <- set_decision(costed, threshold = 0.3)
  expect_identical(called(cut), c("good", "good", "bad"))
  expect_equal(cut$scores$cost, (12 * 20 + 60) / 300)
  expect_identical(called(update(cut, costs = NULL)), called(cut))
  expect_identical(called(set_decision(cut, threshold = NULL)), called(costed))
  expect_identical(
    called(set_decision(cut, costs = c(bad = 99))),
    rep("bad", 3)
  )
  expect_refusal(set_decision(cut, "good"), "both `event` and `threshold`")
  expect_refusal(update(cut, event = "good"), "both `event` and `threshold`")
})

test_that("a decision lasts through pruning, edits, refits and files", {
  both <- matrix(c(0, 1, 12, 0), 2, dimnames = rep(list(c("bad", "good")), 2))
  fits <- list(
    do.call(cart_classifier, list(y ~ x, quote(loans), cp = 0, costs = both)),
    set_decision(loan_tree(), costs = c(bad = 12)),
    set_decision(loan_tree(), threshold = 0.08),
    set_decision(loan_tree(), "good", threshold = 0.92),
    set_decision(loan_tree(), priors = c(bad = 0.7, good = 0.3))
  )
  for (fit in fits) {
    wanted <- c("good", "bad", "bad")
    expect_identical(called(fit), wanted)
    expect_identical(called(update(fit)), wanted)
    expect_identical(called(refit_tree(fit, loans)), wanted)
    expect_identical(called(set_split(fit, loans, 1, x <= 1)), wanted)
    root <- prune_tree(fit, leaves = 1)
    expect_identical(called(root), rep("bad", 3))
    expect_equal(glance(root)$accuracy, 52 / 300)
    copy <- through_json(fit)
    expect_identical(printed_lines(copy), printed_lines(fit))
    expect_identical(tree_nodes(copy), tree_nodes(fit))
    expect_equal(prune_tree(copy, leaves = 1)$scores, root$scores)
    if (requireNamespace("partykit", quietly = TRUE)) {
      party <- partykit::as.party(fit)
      expect_identical(as.character(predict(party, groups)), wanted)
      chance <- predict(party, groups, type = "prob")[, "bad"]
      expect_equal(unname(chance), bad_chance(fit))
    }
  }
})

test_that("a file with a damaged decision is refused", {
  priors <- c(bad = 0.25, good = 0.75)
  path <- tempfile()
  on.exit(unlink(path))
  write_tree(set_decision(loan_tree(), "bad", c(bad = 77), 0.3, priors), path)
  lines <- readLines(path)
  edits <- c(
    "[77]" = "[-77]",
    "[0.25, 0.75]" = "[0.25, 0.5]",
    "\"event\": \"bad\"" = "\"event\": \"late\"",
    "\"threshold\": 0.3" = "\"threshold\": 3"
  )
  for (old in names(edits)) {
    writeLines(sub(old, edits[[old]], lines, fixed = TRUE), path)
    expect_error(read_tree(path), class = "cartreg_file_error")
  }
})

test_that("a refit keeps its event when that becomes the common class", {
  fit <- refit_tree(loan_tree(), loans[c(1:3, 101:111, 201:241), ])
  expect_equal(tree_rules(fit)$events, c(2, 10, 40))
})

test_that("`monotone` speaks of the second class unless `event` is named", {
  expect_identical(count_leaves(loan_tree(monotone = c(x = 1))), 1L)
  rising <- loan_tree(monotone = c(x = 1), event = "bad")
  fits <- list(
    rising,
    set_decision(rising, "good"),
    set_decision(rising, NULL),
    set_decision(loan_tree(monotone = c(x = -1)), threshold = 0.2)
  )
  for (fit in fits) {
    for (same in list(fit, update(fit), refit_tree(through_json(fit), loans))) {
      expect_equal(bad_chance(same), c(0.02, 0.1, 0.4))
    }
  }
  expect_output(print(rising), "P(bad) rising in x", fixed = TRUE)
  expect_output(print(fits[[2L]]), "P(good) falling in x", fixed = TRUE)
})

test_that("an unused level may be named, and is never predicted", {
  data <- transform(loans, y = factor(y, c("lost", "bad", "good")))
  fit <- cart_classifier(y ~ x, data, cp = 0, costs = c(lost = 99, bad = 12))
  expect_identical(called(fit), c("good", "bad", "bad"))
  expect_identical(called(through_json(fit)), called(fit))
})

test_that("parsnip's predictions follow the decision", {
  skip_if_not_installed("parsnip")
  model <- parsnip::decision_tree("classification", tree_depth = 2) |>
    parsnip::set_engine("cartreg", costs = c(bad = 12)) |>
    parsnip::fit(y ~ x, transform(loans, y = factor(y)))
  classes <- as.character(predict(model, groups)$.pred_class)
  expect_identical(classes, c("good", "bad", "bad"))
})

test_lazily("a lazy fit and its SQL follow the decision", function(con) {
  table <- lazy_rows(con, loans[rep(1:300, 4), ])
  old <- options(cartreg.fetch_limit = 1000)
  on.exit(options(old))
  fit <- cart_classifier(
    y ~ x,
    table,
    max_depth = 2,
    monotone = c(x = 1),
    event = "bad",
    costs = c(bad = 12)
  )
  expect_identical(called(fit), c("good", "bad", "bad"))
  expect_equal(fit$scores$cost, (2 * 12 + 150) / 300)
  query <- paste("SELECT DISTINCT x,", as_sql(fit, con), "AS y FROM stored")
  expect_identical(
    DBI::dbGetQuery(con, paste(query, "ORDER BY x"))$y,
    called(fit)
  )
})

test_that("a decision that makes no sense is an error that says why", {
  fit <- loan_tree()
  refused <- function(pattern, ...) {
    expect_refusal(set_decision(fit, ...), pattern)
    expect_refusal(loan_tree(...), pattern)
  }
  refused("not negative, but has -1", costs = c(bad = -1))
  refused("must be finite", costs = c(bad = NA, good = 1))
  refused("must name each class", costs = c(10, 1))
  refused("must name each class", costs = 1 - diag(2))
  refused("names \"Bad\", but the classes", costs = c(Bad = 2))
  refused("leaves out \"good\"", costs = rbind(bad = c(bad = 0)))
  refused("must sum to 1, but sum to 0.9", priors = c(bad = 0.1, good = 0.8))
  refused("share above 0", priors = c(bad = 0, good = 1))
  refused("leaves out \"good\"", priors = c(bad = 1))
  refused("names \"late\"", event = "late")
  refused("must be one class", event = c("bad", "good"))
  expect_refusal(set_decision(fit, threshold = 10), "from 0 to 1")
  expect_refusal(loan_tree(threshold = 0.1), "set_decision")
  expect_refusal(loan_tree(parms = list()), "`loss` is `costs`")
  three <- cart_classifier(Species ~ ., iris)
  expect_refusal(set_decision(three, threshold = 0.5), "two classes, but .* 3")
  expect_refusal(set_decision(three, "setosa"), "two classes")
  expect_refusal(set_decision(cart_regressor(1:3, 1:3)), "predicts numbers")
})

test_that("rules, tables and pictures say what was observed of the event", {
  fit <- loan_tree(class_weights = c(bad = 10))
  rules <- tree_rules(fit)
  expect_equal(rules$events, c(2, 10, 40))
  expect_equal(rules$lift, c(2, 10, 40) * 3 / 52)
  expect_equal(tree_nodes(fit)$event_rate[1L], 52 / 300)
  expect_output(
    print(fit),
    "y = bad  (10.0% bad, 10 of 100, lift 0.58, weighted 52.6%)",
    fixed = TRUE
  )
  words <- c("10.0% bad (10)", "lift 0.58", "weighted 52.6%")
  expect_among(words, drawn_text(plot(fit)))
  fills <- node_look(loan_tree(), list(), "n")$fill(rules$leaf)
  expect_identical(order(luminance(fills)), 3:1)
  expect_output(print(loan_tree()), "No leaf predicts bad")
  expect_text_snapshot(printed_lines(loan_tree(costs = c(bad = 12))))

  empty <- suppressWarnings(refit_tree(loan_tree(), loans[-(1:100), ]))
  expect_identical(tree_rules(empty)$event_rate, c(NA, 0.1, 0.4))
  expect_output(print(empty), "(no rows, predicted 10.0%)", fixed = TRUE)
  expect_among("no rows", drawn_text(plot(empty)))
})

test_that("glance() has no held-out cost for costs that were set later", {
  fit <- set_decision(cart_classifier(y ~ x, loans), costs = c(bad = 5))
  expect_identical(glance(fit)$cv.mean_cost, NA_real_)
  expect_true(all(lengths(glance(fit)) == 1L))
})

test_that("with priors, the mean cost is that of the population", {
  priors <- c(good = 0.95, bad = 0.05)
  fit <- loan_tree(costs = c(bad = 8), priors = priors)
  expect_identical(called(fit), c("good", "good", "bad"))
  cost <- 0.05 * 8 * 12 / 52 + 0.95 * 60 / 248
  expect_equal(glance(fit)$mean_cost, cost)
  expect_equal(class_metrics(fit)$mean_cost, cost)
  more_bad <- rbind(loans, loans[loans$y == "bad", ])
  expect_equal(class_metrics(fit, more_bad)$mean_cost, cost)
  expect_identical(class_metrics(fit, loans[1:2, ])$mean_cost, NA_real_)
  expect_output(print(fit), "Training prior-weighted cost 0.322, accuracy 76")
  expect_identical(
    grep("^Always", printed_lines(fit), value = TRUE),
    "Always guessing good: prior-weighted cost 0.4, accuracy 82.7%"
  )
})

test_that("new priors and new rows keep the event, and what `monotone` says", {
  fit <- loan_tree(monotone = c(x = -1))
  priors <- c(bad = 0.6, good = 0.4)
  mostly_bad <- loans[c(1:22, 101:115, 201:241), ]
  fits <- list(
    set_decision(fit, priors = priors),
    update(fit, priors = priors),
    expect_silent(update(fit, data = mostly_bad))
  )
  for (kept in c(fits, list(update(fits[[3L]])))) {
    expect_equal(tree_rules(kept)$events, c(2, 10, 40))
    expect_identical(
      predict(kept, groups, type = "reasons")[, 1],
      c(NA, NA, "x")
    )
  }
  expect_identical(event_of(set_decision(fit, NULL, priors = priors)), 2L)
  expect_identical(event_of(update(fits[[3L]], event = "good")), 2L)
})

test_that("the header says which way a tie goes", {
  says <- function(fit, words, class) {
    expect_output(print(fit), paste("predicted", words))
    expect_identical(called(fit)[2L], class)
  }
  costed <- loan_tree(costs = c(bad = 9))
  says(costed, "at or above a probability of 10%", "bad")
  says(set_decision(costed, "good"), "above a probability of 90%", "bad")
  says(set_decision(costed, threshold = 0.1), "above a prob.* 10%", "good")
})

test_that("pictures of a class-weighted tree go by the observed rates", {
  fit <- loan_tree(class_weights = "balanced")
  for (height in c(2.5, 3, 3.5, 4, 6)) {
    text <- drawn_text(plot(fit), 5, height)
    expect_true("17.3% bad (52)" %in% text || !any(grepl("weight ", text)))
  }
  for (fit in list(fit, loan_tree(priors = c(bad = 0.01, good = 0.99)))) {
    report <- leaf_report(fit, loans)
    expect_match(leaves_notes(report[1:3, ], 3L), "No training rate is outside")
  }
})
