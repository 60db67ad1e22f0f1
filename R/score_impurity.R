# The impurities of classes. Each is a list of:
#   losses(tally)   the total loss in each group of a tally (score_tally.R).
#                   On the rows that gave the shares, this is their weight times
#                   their impurity
#   formula         string: the impurity in terms of the shares `p`
#   sum(fractions)  that formula for some shares, which are given as text

gini_impurity <- function() {
  list(
    losses = brier_losses,
    formula = "1 - sum(p^2)",
    sum = function(fractions) {
      paste(c("1", sprintf("(%s)^2", fractions)), collapse = " - ")
    }
  )
}

entropy_impurity <- function() {
  list(
    losses = bit_losses,
    formula = "-sum(p * log2(p))",
    sum = function(fractions) {
      terms <- sprintf("%s log2(%s)", fractions, fractions)
      paste0("-", paste(terms, collapse = " - "))
    }
  )
}

brier_losses <- function(tally) {
  p <- tally$shares
  rowSums(tally$counts * ((1 - p)^2 + (rowSums(p^2) - p^2)))
}

bit_losses <- function(tally) {
  bits <- replace(-log2(tally$shares), tally$counts == 0, 0)
  rowSums(tally$counts * bits)
}
