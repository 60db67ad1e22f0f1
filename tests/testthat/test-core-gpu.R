test_that("hard tables give the processor's tree", {
  local_device()
  for (kind in hard_kinds) {
    d <- hard_table(kind, 30000)
    share <- expect_same_on_device(d$x, d$y, weights = d$weights, max_depth = 6)
    expect_gt(share, 0.3)
  }
})

test_that("so they do when the device sums every node", {
  local_device()
  for (kind in hard_kinds) {
    d <- hard_table(kind, 2000)
    withr::local_options(cartreg.buckets = if (kind == "plain") 3L else 40L)
    share <- expect_same_on_device(d$x, d$y, weights = d$weights, max_depth = 9)
    expect_identical(share, 1)
  }
})

test_that("small random tables of every type of column agree", {
  local_device()
  withr::local_options(cartreg.buckets = 4L)
  expect_for_seeds(1:25, function(seed) {
    d <- random_case(seed, rows = 4:60)
    limits <- random_limits()
    nodes <- function(use_gpu) {
      given <- c(d[c("x", "y", "weights")], limits, use_gpu = use_gpu)
      tree_nodes(suppressWarnings(do.call(cart_regressor, given)))
    }
    all.equal(nodes(TRUE), nodes(FALSE))
  })
})

test_that("the deviances agree, also on responses of very different sizes", {
  local_device()
  for (kind in c("gaps", "skewed_weights")) {
    d <- hard_table(kind, 12000)
    same <- function(y, ...) {
      expect_same_on_device(d$x, y, weights = d$weights, max_depth = 4, ...)
    }
    same(pmax(round(d$y), 0), criterion = "poisson")
    same(pmax(d$y, 0), criterion = "tweedie", power = 1.3, max_leaves = 7)
    same(exp(3 * d$y), criterion = "gamma")
  }
})

test_that("size limits, pruning, folds, monotone and shrink agree", {
  local_device()
  d <- hard_table("gaps", 16000)
  same <- function(...) expect_same_on_device(d$x, d$y, ...)
  expect_lt(same(), 1)
  same(max_leaves = 20)
  same(min_samples_leaf = 900, min_samples_split = 2500)
  same(max_depth = 6, cp = 0.002, shrink = 30)
  same(max_depth = 5, monotone = c(a = -1, c = 1))
  same(max_depth = 6, prune = "1se", shrink = "cv", folds = 4, threads = 2)
  same(weights = rep(1:4, 4000), min_weight_leaf = 3000)
})

test_that("a large node of like rows stops for the same reason", {
  local_device()
  x <- rep(1:2, each = 5000)
  expect_same_on_device(x, x + rep(0:1, 5000), min_samples_leaf = 5)
})

test_that("classes and counted rows agree", {
  local_device()
  d <- hard_table("skewed_weights", 12000)
  same <- function(...) {
    expect_same_on_device(d$x, ..., max_depth = 3, fitter = cart_classifier)
  }
  same(factor(d$y > 2))
  same(cut(d$y, 5), weights = d$weights, criterion = "entropy")
  expect_same_on_device(d$x, d$y, counts = rep(0:3, 3000), max_depth = 3)
})

test_that("work that takes several transfers or launches agrees", {
  local_device()
  set.seed(1)
  # More than 8 MB of buckets, and of terms.
  n <- 540000
  x <- as.data.frame(matrix(runif(16 * n), n))
  y <- x$V16 + (seq_len(n) > 530000) * 100 * x$V2
  expect_same_on_device(x, replace(y, 1:9, NA), max_depth = 1, threads = 2)
  # More than 1,024 work-groups: 9 tiles, 2 or more bands and 64 classes.
  x <- x[1:36000, ]
  classes <- factor(ceiling(64 * x$V9))
  expect_same_on_device(x, classes, max_depth = 1, fitter = cart_classifier)
})

test_that("Oclgrind finds no race, bad access or misuse of OpenCL", {
  driver <- "/usr/lib/oclgrind/liboclgrind-rt-icd.so"
  skip_without_opencl(file.exists(driver), "Oclgrind")
  log <- withr::local_tempfile()
  withr::local_envvar(
    OCL_ICD_VENDORS = driver,
    OCLGRIND_DATA_RACES = 1,
    OCLGRIND_UNIFORM_WRITES = 1,
    OCLGRIND_CHECK_API = 1,
    OCLGRIND_NUM_THREADS = 1,
    OCLGRIND_LOG = log
  )
  d <- hard_table("gaps", 300)
  d$x$g <- factor(paste0("L", c(1:299, NA)))
  d$x[c("h", "i", "j")] <- runif(900)
  d$weights <- exp(rnorm(300, sd = 3))
  seen <- in_new_process(
    function(d) {
      options(cartreg.device = 1)
      both <- function(..., fitter = cart_regressor) {
        lapply(c(TRUE, FALSE), function(use_gpu) {
          suppressWarnings(fitter(..., max_depth = 2, use_gpu = use_gpu))
        })
      }
      # Three tiles, and then narrow buckets, two bands and several planes.
      x <- seq_len(8300)
      large <- both(x, (x > 1000) + x / 1e4)
      options(cartreg.buckets = 8L)
      y <- exp(d$y)
      list(
        large,
        both(d$x, y, weights = d$weights, criterion = "gamma"),
        both(d$x, cut(d$y, 3), fitter = cart_classifier)
      )
    },
    d
  )
  for (fits in seen) {
    expect_match(fits[[1]]$device$name, "Oclgrind")
    expect_gt(fits[[1]]$device$share, 0.9)
    expect_equal(fits[[1]]$tree, fits[[2]]$tree)
  }
  expect_identical(readLines(log), character())
})
