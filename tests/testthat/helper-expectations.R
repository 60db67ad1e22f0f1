# Snapshots hold the text alone, which every version of testthat writes alike.
expect_text_snapshot <- function(lines) {
  testthat::expect_snapshot_output(writeLines(lines), cran = TRUE)
}

# `code` fails with one of our errors, whose message is under snapshot.
expect_refusal <- function(code, pattern = NULL) {
  error <- testthat::expect_error(
    testthat::expect_warning(code, NA),
    pattern,
    class = "cartreg_error"
  )
  if (inherits(error, "condition")) {
    expect_text_snapshot(conditionMessage(error))
  }
}

# `code` gives exactly one warning, of ours. Returns its value.
expect_one_warning <- function(code, pattern) {
  seen <- list()
  value <- withCallingHandlers(code, warning = function(w) {
    seen <<- c(seen, list(w))
    invokeRestart("muffleWarning")
  })
  testthat::expect_length(seen, 1)
  for (w in seen) {
    testthat::expect_s3_class(w, "cartreg_warning")
    testthat::expect_match(conditionMessage(w), pattern)
    expect_text_snapshot(conditionMessage(w))
  }
  invisible(value)
}

# `holds(seed)` is TRUE, or says what differs as all.equal() does. These
# sweeps are too long for CRAN.
expect_for_seeds <- function(seeds, holds) {
  testthat::skip_on_cran()
  results <- lapply(seeds, holds)
  failed <- which(!vapply(results, isTRUE, NA))
  testthat::expect(
    length(failed) == 0,
    paste0(
      "Fails for seeds ",
      toString(seeds[failed], 60),
      ". The first: ",
      toString(unlist(results[failed[1]]), 400)
    )
  )
}

printed_lines <- function(x, ...) utils::capture.output(print(x, ...))

count_leaves <- function(fit) sum(tree_nodes(fit)$is_leaf)

# Unseen levels are expected here, and any other warning is not.
leaves_of <- function(fit, data) {
  suppressWarnings(
    predict(fit, data, type = "leaf"),
    classes = "cartreg_unseen_level_warning"
  )
}

# How a tree divides its rows, whatever it predicts for them.
division_of <- function(fit) {
  tree_rules(fit)[c("leaf", "rule", "code", "n")]
}

# The one leaf whose code is TRUE for each row; NA unless all others are FALSE.
leaves_by_code <- function(rules, data) {
  holds <- do.call(
    cbind,
    lapply(rules$code, function(code) {
      rep_len(eval(str2lang(code), data, globalenv()), nrow(data))
    })
  )
  ifelse(rowSums(holds) == 1, rules$leaf[max.col(holds, "first")], NA)
}

expect_true_rules <- function(fit, data) {
  testthat::expect_identical(
    leaves_by_code(tree_rules(fit), data),
    leaves_of(fit, data)
  )
}

# The value of `fun(input)` in a new R process that has loaded the package.
in_new_process <- function(fun, input = NULL, before = "") {
  home <- getNamespaceInfo("cartreg", "path")
  testthat::skip_if_not(dir.exists(file.path(home, "Meta")), "not installed")
  files <- tempfile(c("script", "job", "result"))
  on.exit(unlink(files))
  environment(fun) <- globalenv()
  libraries <- c(dirname(home), .libPaths())
  job <- list(fun = utils::removeSource(fun), input = input, paths = libraries)
  saveRDS(job, files[2])
  writeLines(
    c(
      "job <- readRDS(commandArgs(TRUE)[1])",
      ".libPaths(job$paths)",
      "library(cartreg)",
      "saveRDS(job$fun(job$input), commandArgs(TRUE)[2])"
    ),
    files[1]
  )
  command <- shQuote(c(file.path(R.home("bin"), "Rscript"), "--vanilla", files))
  system(paste(before, paste(command, collapse = " ")), timeout = 120)
  readRDS(files[3])
}
