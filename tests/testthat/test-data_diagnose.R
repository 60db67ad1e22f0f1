test_that("numbers that were read as text are refused", {
  columns <- list(
    c("1,5", "2,5", "3", "4,25"),
    c("12%", "13%", "2%", "50%"),
    c("1", "2.5", "N/A", "4"),
    c("$1,200.50", "$3", "$4", "$5"),
    c("1 200", "3", "4", "5"),
    c("1", "2", "<0.5", "4"),
    c(1:13, "?"),
    c(1:13, "refused"),
    c(1:40, "-"),
    c(1:3, "#DIV/0!"),
    as.character(1:13 / 4),
    c(rep(c("0", "1"), 4), rep("N/A", 12))
  )
  for (price in columns) {
    y <- -seq_along(price)
    expect_refusal(cart_regressor(data.frame(price), y), "`price`")
    expect_silent(cart_regressor(factor(price), y))
  }
})

test_that("one error names all the columns of misread numbers", {
  d <- data.frame(a = c(1:13, "?"), b = paste0(1:14, "%"), c = "$1,200")
  expect_refusal(cart_regressor(d, 14:1), "`a`.*`b`.*`c`")
})

test_that("categories that look like numbers are taken in silence", {
  columns <- list(
    factor(mtcars$cyl),
    as.character(mtcars$cyl),
    cut(mtcars$wt, 4),
    factor(c(3:6, 8, "rotary")),
    factor(c("AA", "Aa", "aa")),
    factor(paste0(10:49, "A")),
    factor(c("<1", 1:6, "N/A")),
    c("K", 1:12),
    c("2", "4", "van"),
    c("0", "1", "2", "3+"),
    c("0-9", "10-19", "20-29", "30+"),
    c(sprintf("%05d", 501:540), "N/A"),
    c("05.01.2020", "06.01.2020"),
    rep(c("4", "f", "r"), c(103, 70, 25))
  )
  for (x in columns) {
    d <- data.frame(x = rep(x, 2), z = 1, y = seq_along(x) %% 3)
    fit <- expect_silent(cart_regressor(y ~ ., d, max_depth = 1))
    expect_identical(labels(terms(fit)), c("x", "z"))
  }
})

test_that("levels differing in case or outer spaces stay apart", {
  x <- c("north", "North", "north ", "south")
  fit <- expect_one_warning(cart_regressor(x, 1:4, prune = "none"), "North")
  expect_identical(predict(fit, x), c(1, 2, 3, 4))
  expect_silent(cart_regressor(ordered(x, x), 1:4))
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
  expect_refusal(fit_text(european, rooms ~ area, sep = ";"), "dec = ")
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
  expect_refusal(fit_text(stray), "`area`.*na.strings")
  expect_silent(fit_text(stray, na.strings = "N/A"))
})

test_that("a header that became a row name is found", {
  houses <- read.csv(text = c("Houses", "area,price", "1,2", "3,4"))
  expect_refusal(cart_regressor(area ~ ., houses), "skip")
})

test_that("a header in the middle of a file is one error that names its row", {
  twice <- c(houses[1:4], houses)
  expect_refusal(fit_text(twice), "row 4")
  refused <- function(code) expect_error(code, class = "cartreg_header_error")
  refused(fit_text(twice, stringsAsFactors = TRUE))
  refused(fit_text(paste0(c("", 1:3, "", 4:9), ",", twice)))
  refused(fit_text(sub("area", "area (m2)", twice)))
  d <- read.csv(text = twice)
  refused(cart_classifier(town ~ ., d))
  refused(cart_classifier(d[1:2], d$town))
  baskets <- data.frame(milk = c("milk", "", "milk"), tea = c("tea", "tea", ""))
  expect_silent(cart_regressor(baskets, 1:3))
})

test_that("many stray words or a unit do not hide numbers, but codes pass", {
  fit <- function(x) cart_regressor(x, seq_along(x) %% 3, max_depth = 1)
  refused <- function(x) {
    conditionMessage(expect_error(fit(x), class = "cartreg_text_numbers_error"))
  }
  expect_match(refused(c(1:30, "?", "tbd", "none", "x", "err")), "na.strings")
  expect_match(refused(paste(1:40, "kg")), "Remove what is not part")
  expect_match(refused(paste0(1:40 / 4, "km/h")), "Remove what is not part")
  expect_false(grepl("na.strings", refused(c(1:22, "X", "Y"))))
  expect_silent(fit(paste0(10:49, "A")))
  expect_silent(fit(c("1st", "2nd", "3rd", paste0(4:20, "th"))))
  expect_silent(fit(c(1001:1040, paste("PC", 1:10))))
})

test_that("a changed name is not blamed on the file", {
  d <- data.frame(y = mtcars$mpg, `car wt` = mtcars$wt, check.names = FALSE)
  fit <- cart_regressor(y ~ ., d)
  expect_error(predict(fit, data.frame(`car wt` = 3)), "check.names = FALSE")
  long <- data.frame(variable = c("temp", "wind"), value = 1:6)
  expect_error(cart_regressor(temp ~ ., long), "Its columns are")
  expect_error(cart_regressor(mtcars, "mpg"), "`mpg ~ .`", fixed = TRUE)
})
