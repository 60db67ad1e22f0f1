# Installs cartreg and runs the whole job on the Boston housing data.

source("tools/setup.R")
install_cartreg("MASS")
library(cartreg)

set.seed(1)
held_out <- sample(nrow(MASS::Boston), 100)
train <- MASS::Boston[-held_out, ]
test <- MASS::Boston[held_out, ]

fit <- cart_regressor(medv ~ ., train, prune = "1se", min_samples_leaf = 10)
print(fit)
cat(sprintf(
  "\nTest RMSE %.2f, R-squared %.3f\n",
  rmse(fit, test),
  rsq(fit, test)
))

png("cartreg-tree.png", width = 1200, height = 800, res = 120)
plot(fit)
invisible(dev.off())
cat("The tree is drawn in cartreg-tree.png\n")
