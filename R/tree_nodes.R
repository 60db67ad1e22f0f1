# Questions about a fit's nodes.

is_leaf <- function(tree) is.na(tree$variable)

# The last node of each node's branch, which is the range from one to the other.
branch_ends <- function(tree) {
  ends <- seq_along(tree$right)
  inner <- !is.na(tree$right)
  ends[inner] <- tree$right[inner]
  # Each pass doubles the number of steps taken to the right.
  while (any(inner[ends])) {
    ends <- ends[ends]
  }
  ends
}
