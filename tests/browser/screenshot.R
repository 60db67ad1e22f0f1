# Makes man/figures/explore.png. Run it from the repository's root.

library(cartreg)
source("tests/browser/helper-drive.R")

set.seed(1)
held_out <- sample(nrow(MASS::Boston), 100)
train <- MASS::Boston[-held_out, ]
test <- MASS::Boston[held_out, ]
fit <- cart_regressor(medv ~ ., train)
path <- tempfile(fileext = ".html")
write_html(fit, path, test, train)

steps <- list(
  c("click", "#node-14 .box"),
  c("screenshot", "man/figures/explore.png")
)
invisible(drive(list(visit(path, steps, 1180, 790)), "tests/browser/drive.mjs"))
