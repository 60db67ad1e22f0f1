template:
  bootstrap: 5

reference:
  - title: Fit and predict
    contents:
      - cart_regressor
      - predict.cart_regressor
      - cart_classifier
      - predict.cart_classifier
      - fitted.cart_regressor
      - pruning_path
      - gpu_devices
  - title: Edit and check a tree
    contents:
      - set_split
      - set_decision
      - refit_tree
      - leaf_report
      - tree_stability
      - plot.cartreg_leaf_report
  - title: Read a tree
    contents:
      - print.cart_regressor
      - plot.cart_regressor
      - explore_tree
      - explore_tree_output
      - tree_nodes
      - coef.cart_regressor
      - variable_importance
  - title: See the working
    contents:
      - starts_with("explain_")
  - title: Score a model
    contents:
      - metrics
      - regression_metrics
      - class_metrics
      - gains_table
      - deviance.cart_regressor
      - fit_line
      - plot.cartreg_line
  - title: Deploy
    contents:
      - as_sql
      - as_code
      - write_tree
      - cartreg-json
  - title: Use with other packages
    contents:
      - as_cart
      - cartreg-parsnip
      - cartreg_caret
      - cartreg-mlr3
      - cartreg-dalex
      - tidy.cart_regressor
      - as.party.cart_regressor
  - title: Background and data
    contents:
      - cartreg-data
      - cartreg-databases
      - cartreg-guided
      - cartreg-losses
      - cartreg-options
      - cartreg-splits
      - singer.csv

articles:
  - title: Use
    navbar: ~
    contents:
      - cartreg
      - from-rpart
      - matches("accuracy")
      - decisions
      - editing
      - deploying
  - title: Learn
    navbar: Learn
    contents:
      - metrics-by-hand
      - tree-by-hand
      - pruning-by-hand
      - gini-by-hand
