# Installs cartreg, then fits, prints, scores and draws a tree for each of two
# data sets that come with R.

source("tools/setup.R")
install_cartreg(c("MASS", "survival"))
library(cartreg)

#' @param formula Formula of the model.
#' @param data Data frame.
#' @param n_test Number of rows to hold out.
#' @param picture String: the PNG file to draw the tree in.
demonstrate <- function(formula, data, n_test, picture) {
  set.seed(1)
  held_out <- sample(nrow(data), n_test)
  train <- data[-held_out, ]
  test <- data[held_out, ]

  fit <- cart_regressor(formula, train)
  print(fit)
  cat(sprintf(
    "\nTest RMSE %.2f, R-squared %.3f\n",
    rmse(fit, test),
    rsq(fit, test)
  ))

  png(picture, width = 1200, height = 800, res = 120)
  on.exit(dev.off())
  plot(fit)
  cat(sprintf("The tree is drawn in %s\n", picture))
}

cat("\nHouse prices in Boston (MASS::Boston)\n\n")
demonstrate(medv ~ ., MASS::Boston, 100, "cartreg-tree.png")

# Boston's columns are simply sorted. The bucket search starts at 4,096 rows,
# and threads share a node from 32,768 values: these 7,374 training rows of 6
# columns reach both.
cat("\nFree light chains in blood serum (survival::flchain)\n\n")
demonstrate(
  kappa ~ lambda + creatinine + age + sex + sample.yr + mgus,
  survival::flchain,
  500,
  "cartreg-tree-large.png"
)
