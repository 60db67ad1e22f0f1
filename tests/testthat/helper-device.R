# Where CARTREG_TEST_OPENCL is set, as in CI, what a test lacks is a failure.
skip_without_opencl <- function(present = TRUE, what = "OpenCL") {
  if (nzchar(Sys.getenv("CARTREG_TEST_OPENCL"))) {
    if (!present) stop(what, " is missing.")
  } else {
    testthat::skip_on_cran()
    testthat::skip_if_not(present, paste(what, "is missing"))
  }
}

# Picks a card if there is one, and otherwise any device, such as PoCL's.
local_device <- function(env = parent.frame()) {
  skip_without_opencl()
  devices <- gpu_devices()
  rows <- which(is.na(devices$lacks))
  skip_without_opencl(length(rows) > 0, "An OpenCL device")
  row <- rows[which.max(devices$type[rows] == "gpu")]
  withr::local_options(cartreg.device = row, .local_envir = env)
  devices[row, ]
}

# Fits both ways, and returns the share of the splitting that the device did.
expect_same_on_device <- function(..., fitter = cart_regressor) {
  set.seed(1)
  expected <- fitter(...)
  set.seed(1)
  fit <- fitter(..., use_gpu = TRUE)
  testthat::expect_gt(length(expected$tree$n), 1)
  testthat::expect_gt(fit$device$share, 0)
  parts <- c("tree", "path", "predictors", "scores", "shrink", "validation")
  parts <- c(parts, "limits")
  testthat::expect_identical(fit[parts], expected[parts])
  invisible(fit$device$share)
}

# A list of predictors `x`, response `y` and perhaps `weights`.
hard_table <- function(kind, n) {
  set.seed(n)
  x <- data.frame(a = runif(n), b = runif(n), c = rnorm(n), d = runif(n))
  x$f <- factor(sample(letters[1:6], n, TRUE))
  y <- 5 * sin(3 * x$a * x$b) + x$c + (x$f %in% c("b", "e")) + rnorm(n)
  weights <- NULL
  switch(
    kind,
    plain = NULL,
    ties = {
      x[1:4] <- round(x[1:4])
      x$twin <- x$c
      y <- round(y / 3)
    },
    heavy_tails = {
      y <- y + rcauchy(n)^3
      x$a <- exp(50 * x$a)
    },
    offset = y <- y + 1e9,
    skewed_weights = weights <- exp(rnorm(n, sd = 4)) * (seq_len(n) %% 9 > 0),
    faint_rows = weights <- ifelse(x$c > 0, 1e-40, 1),
    gaps = {
      x[] <- lapply(x, function(v) replace(v, runif(n) < 0.2 + y / 40, NA))
      x$c[1:40] <- c(-Inf, Inf)
      y[seq(1, n, by = 7)] <- NA
    },
    many_levels = for (k in c(255, 256, min(1500, n / 4))) {
      codes <- c(1:k, sample(c(1:k, NA), n - k, TRUE))
      x[[paste0("g", k)]] <- factor(codes, labels = paste0("L", 1:k))
      y <- y + rnorm(k + 1)[replace(codes, is.na(codes), k + 1)]
    }
  )
  list(x = x, y = y, weights = weights)
}

hard_kinds <- c(
  "plain",
  "ties",
  "heavy_tails",
  "offset",
  "skewed_weights",
  "faint_rows",
  "gaps",
  "many_levels"
)
