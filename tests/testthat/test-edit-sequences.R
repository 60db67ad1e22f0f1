# What holds of a tree after any edits, for every loss and kind of leaf.

# Raise CARTREG_TEST_SEEDS for a longer search.
seeds_for <- function(name, models = edit_models) {
  count <- as.integer(Sys.getenv("CARTREG_TEST_SEEDS", "2"))
  1000 * match(name, names(models)) + seq_len(count)
}

for (name in names(edit_models)) {
  model <- edit_models[[name]]

  test_that(paste("an edited tree equals a recount of its rows:", name), {
    expect_for_seeds(seeds_for(name), function(seed) {
      first_fault(lapply(edit_sequence(model, seed), function(state) {
        recount_agrees(state$fit, state$d, model)
      }))
    })
  })

  test_that(paste("refitting on the training rows changes nothing:", name), {
    skip_if(!is.null(model$monotone), "a refit improves on growing's bounds")
    expect_for_seeds(seeds_for(name), function(seed) {
      set.seed(seed)
      d <- edit_rows(model, edit_kinds())
      fit <- edit_fit(model, d, max_depth = 3)
      if (name == "guided") {
        # Only the first refit changes it, by leaving out the teacher.
        fit <- refit_tree(fit, d)
      }
      parts <- c("tree", "path", "scores", "training", "dropped", "totals")
      all.equal(fit[parts], refit_tree(fit, d)[parts])
    })
  })
}

test_that("a node's own split gives back the same tree", {
  expect_for_seeds(seq_along(edit_models), function(seed) {
    set.seed(seed)
    model <- edit_models[[seed]]
    d <- edit_rows(model, edit_kinds())
    fit <- edit_fit(model, d, max_depth = 3, min_samples_leaf = 2)
    nodes <- tree_nodes(fit)
    first_fault(lapply(which(!nodes$is_leaf), function(node) {
      set <- set_split(fit, d, node, own_condition(fit, d, node))
      by_hand <- hand_splits(set$tree)
      set$tree$by_hand <- NULL
      parts <- c("tree", "path", "scores", "training")
      all.equal(list(fit[parts], node), list(set[parts], by_hand))
    }))
  })
})

test_that("regrowing a branch that was cut off restores it", {
  greedy <- Filter(function(model) is.null(model$search), edit_models)
  expect_for_seeds(seq_along(greedy), function(seed) {
    set.seed(seed)
    d <- edit_rows(greedy[[seed]], edit_kinds())
    limits <- list(list(max_leaves = 7), list(max_depth = 4, cp = 0.01))
    limits <- c(limits[[seed %% 2 + 1]], min_samples_leaf = 2)
    fit <- do.call(edit_fit, c(list(greedy[[seed]], d), limits))
    nodes <- tree_nodes(fit)
    first_fault(lapply(utils::head(which(!nodes$is_leaf), 2), function(node) {
      cut <- prune_tree(fit, nodes = node, data = d)
      name <- nodes$variable[node]
      all.equal(tree_rules(fit), tree_rules(set_split(cut, d, node, name)))
    }))
  })
})

test_that("edits give the same from a file, and survive both stored formats", {
  through_rds <- function(fit) unserialize(serialize(fit, NULL))
  shown <- function(state) {
    fit <- state$fit
    list(
      fit[c("tree", "path", "limits", "dropped")],
      fit$refitted,
      tree_rules(fit),
      predict_unseen(fit, state$d),
      grep("hand|Refitted", printed_lines(fit), value = TRUE)
    )
  }
  expect_for_seeds(seq_along(edit_models), function(seed) {
    last <- function(between) {
      state <- edit_sequence(edit_models[[seed]], seed, 3, between)[[3]]
      state$fit <- between(state$fit)
      shown(state)
    }
    all.equal(last(through_rds), last(through_json))
  })
})

test_on_databases(
  "the SQL of edited trees equals predict()",
  on = c("SQLite", "DuckDB"),
  function(con) {
    for (seed in seq_along(edit_models)) {
      state <- edit_sequence(edit_models[[seed]], seed + 100, 3)[[3]]
      fit <- state$fit
      store_rows(con, state$d)
      type <- if (inherits(fit, "cart_classifier")) "class" else "response"
      sql <- c(as_sql(fit, con, "leaf"), as_sql(fit, con, type))
      found <- select_rows(con, sql)
      expect_equal(found[[1]], leaves_of(fit, state$d))
      expect_equal(found[[2]], as.vector(predict_unseen(fit, state$d)))
    }
  }
)
