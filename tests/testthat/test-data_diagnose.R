test_that("text that is mostly numbers gets one warning", {
  columns <- list(
    c("1,5", "2,5", "3", "4,25"),
    c("12%", "13%", "2%", "50%"),
    c("1", "2.5", "N/A", "4"),
    factor(c("1", "2.5", "?", "4")),
    c("$1,200.50", "$3", "$4", "$5"),
    c("1 200", "3", "4", "5"),
    c("1", "2", "<0.5", "4"),
    c("1", "2", "3", "4"),
    c(1:40, "-")
  )
  for (price in columns) {
    y <- seq_along(price)
    expect_one_warning(
      cart_regressor(data.frame(price), y, prune = "none"),
      "`price`"
    )
  }
})

test_that("ordinary categories get no warning", {
  expect_silent(cart_regressor(factor(mtcars$cyl), mtcars$mpg, prune = "none"))
  expect_silent(cart_regressor(Sepal.Length ~ ., iris, prune = "none"))
  expect_silent(cart_regressor(cut(mtcars$wt, 4), mtcars$mpg, prune = "none"))
  expect_silent(cart_regressor(c("0-9", "10-19", "20-29", "30+"), 1:4))
})

test_that("an identifier gets one warning, unless it is left out", {
  d <- data.frame(id = paste0("row", 1:1000), x = 1:1000, y = 1:1000 %% 7)
  expect_one_warning(cart_regressor(y ~ ., d, max_depth = 2), "`id`")
  expect_silent(cart_regressor(y ~ . - id, d, max_depth = 2))
})

test_that("levels differing in case or outer spaces stay apart", {
  x <- c("north", "North", "north ", "south")
  fit <- expect_one_warning(cart_regressor(x, 1:4, prune = "none"), "North")
  expect_identical(predict(fit, x), c(1, 2, 3, 4))
  expect_warning(
    cart_regressor(ordered(x, x), 1:4, prune = "none"),
    class = "cartreg_warning"
  )
})

houses <- c(
  "area,rooms,town,price",
  "50.5,2,Ayr,100.5",
  "61.5,2,Ely,130.25",
  "70.25,3,Ayr,150.5",
  "82.5,4,Ely,210.75",
  "95.5,4,Ayr,220.5",
  "120.5,5,Ely,305.5"
)

fit_text <- function(lines, formula = price ~ ., ...) {
  cart_regressor(formula, utils::read.csv(text = lines, ...), prune = "none")
}

test_that("semicolons and decimal commas are named as the cause", {
  european <- chartr(",.", ";,", houses)
  whole <- gsub(",[0-9]+", "", european)
  one_decimal <- sub(",[0-9]+", "", european)
  expect_refusal(fit_text(whole), "read.csv2")
  expect_refusal(fit_text(one_decimal), "read.csv2")
  expect_refusal(fit_text(european, header = FALSE), "read.csv2")
  expect_refusal(fit_text(european, sep = ";"), "dec = ")
  expect_refusal(fit_text(gsub(",", "\t", houses)), "sep =")
  expect_one_warning(fit_text(european, rooms ~ area, sep = ";"), "dec = ")
})

test_that("a title row is named as the cause", {
  titled <- c("House prices,,,", houses)
  expect_refusal(fit_text(titled), "skip =")
  expect_refusal(fit_text(c("House prices,,,", ",,,", houses)), "skip =")
  expect_refusal(fit_text(houses, header = FALSE), "header")
  d <- read.csv(text = titled)
  expect_refusal(cart_regressor(d[1:3], d[[4]]), "skip =")
  expect_refusal(predict(fit_text(houses), d), "skip =")
})

test_that("blank rows give the clean result", {
  clean <- tree_rules(fit_text(houses))
  for (blank in c("", ",,,", " , , , ")) {
    lines <- c(houses[1:3], blank, houses[4:7], blank, blank)
    expect_identical(tree_rules(expect_silent(fit_text(lines))), clean)
  }
})

test_that("a stray marker is named, with its remedy", {
  expect_refusal(fit_text(c(houses, "66.5,3,Ayr,N/A")), "\"N/A\", in row 7")
  stray <- c(houses, "N/A,3,Ayr,140")
  expect_one_warning(fit_text(stray), "`area`.*na.strings")
  expect_silent(fit_text(stray, na.strings = "N/A"))
})

test_that("a missing-value marker is named however few numbers it is among", {
  flags <- c(rep(c("0", "1"), 4), rep("N/A", 12))
  expect_one_warning(cart_regressor(flags, 1:20, prune = "none"), "na.strings")
  classes <- factor(c("<1", rep(1:6, 3), "N/A"))
  expect_one_warning(
    cart_regressor(classes, 1:20, prune = "none"),
    "na.strings"
  )
})

test_that("dates with dots are not taken for spoiled numbers", {
  days <- rep(c("05.01.2020", "06.01.2020"), 3)
  expect_one_warning(cart_regressor(days, 1:6, prune = "none"), "as.Date")
})

test_that("a header that became a row name is found", {
  houses <- read.csv(text = c("Houses", "area,price", "1,2", "3,4"))
  expect_refusal(cart_regressor(area ~ ., houses), "skip")
})

test_that("many labels that start with a digit get one warning", {
  days <- rep(format(as.Date("2023-01-01") + 0:364), each = 24)
  sizes <- rep(paste(1000 + 1:40 * 31, "CC"), 5)
  expect_one_warning(
    cart_regressor(days, seq_along(days), max_depth = 1),
    "365"
  )
  expect_one_warning(
    cart_regressor(factor(sizes), 1:200, prune = "none"),
    "1031 CC"
  )
  expect_silent(cart_regressor(factor(rep(1:40, 5)), 1:200, prune = "none"))
})

test_that("one numeral among words is a category, however common", {
  drive <- rep(c("4", "f", "r"), c(103, 70, 25))
  expect_silent(cart_regressor(drive, seq_along(drive), prune = "none"))
})
