// What R gives the script: see R/explore_page.R. Nodes are in preorder, so a
// left child follows its parent. Nodes, predictors and classes count from 0,
// and the codes of levels from 1. A matrix is an array of its columns.

/**
 * @typedef {object} Page
 * @property {string} title
 * @property {string} response What the nodes predict.
 * @property {string} unit "row" or "case".
 * @property {string} about The header of print().
 * @property {string} shading What the colours of the nodes mean.
 * @property {?string} notice What a reader must know before all else.
 * @property {?string} exposure Its name.
 * @property {boolean} prunable
 * @property {number} least No smaller contribution counts as a reason.
 * @property {{ fit: string, data: string, tree: string, pruning: string }} names
 *   R code: the fit, its rows, the tree in the page, and what prune_tree()
 *   needs besides.
 * @property {Nodes} nodes
 * @property {Predictor[]} predictors Those that the model uses.
 * @property {string[]} credits The names that contributions go by.
 * @property {{ leaves: number[], errors: (?number[])[] }} path The sizes on
 *   the pruning path, with the training, cross-validated and held-out errors.
 * @property {{ kind: ScoreKind[], label: string[] }} scores
 * @property {Sums[]} sets Of the training rows, and of any held-out rows.
 * @property {?Record<number, Rivals>} rivals By node.
 * @property {Numbers} [numbers]
 * @property {Classes} [classes]
 * @property {Equations} [equations]
 * @property {Guided} [guided]
 */

/**
 * @typedef {object} Nodes
 * @property {number[]} right The right child, or 0 in a leaf.
 * @property {number[]} variable
 * @property {number[]} threshold
 * @property {number[]} missingLeft
 * @property {Record<number, number[]>} levels The codes of the smaller side.
 * @property {number[]} levelsLeft Whether that side is the left.
 * @property {number[]} rank A tree on the path has the splits whose rank is
 *   below its number of leaves.
 * @property {number[]} byHand The nodes whose splits were set by hand.
 * @property {string[]} fill
 * @property {string[]} branch The label of the branch that leads to the node.
 * @property {string[]} condition What its path says of its parent's predictor.
 */

/**
 * @typedef {object} Predictor
 * @property {string} name
 * @property {string} kind
 * @property {?string} unit Or the zone of a time.
 * @property {number} credit Its place among the page's `credits`.
 * @property {string[]} levels
 */

/**
 * @typedef {"root" | "mean" | "rsq" | "explained" | "accuracy" | "cost"} ScoreKind
 */

/**
 * Sums by node, as if each were a leaf.
 * @typedef {object} Sums
 * @property {string} label
 * @property {number[]} n
 * @property {?number[]} weight Null if it is `n`.
 * @property {(?number)[]} loss Null where the predictions are not known.
 * @property {?number} reference The loss without a tree.
 * @property {(?number)[]} [observed] The mean response.
 * @property {string[]} [labels] The fit's classes, and then any others.
 * @property {Cells} [cells]
 * @property {?(?number)[][]} [costs] Of a unit of weight: truth by prediction.
 */

/**
 * Groups of a node's rows that are predicted alike.
 * @typedef {object} Cells
 * @property {number[]} node
 * @property {number[]} decided The fit's own class.
 * @property {?number[]} passed How many thresholds the probability is above.
 * @property {number[][]} counts Cells by classes.
 */

/**
 * @typedef {object} Rivals
 * @property {string[]} text
 * @property {(?number)[]} saved The share of the node's loss that it removes.
 * @property {boolean[]} chosen
 * @property {string[]} call
 */

/**
 * @typedef {object} Numbers
 * @property {number[]} value
 * @property {string[]} text
 * @property {string[]} colours The stops of the colour scale.
 * @property {string[]} limits The values at its ends.
 */

/**
 * @typedef {object} Classes
 * @property {string[]} labels
 * @property {string[]} colours
 * @property {number[][]} shares Nodes by classes.
 * @property {number[]} decided
 * @property {string[]} text The rate of the event, or the share of the class.
 * @property {?{ event: number, thresholds: number[], own: number }} decision
 *   With two classes: the stops of the slider, and which is the fit's.
 */

/**
 * @typedef {object} Terms
 * @property {number[]} node
 * @property {number[]} variable
 * @property {number[][]} levels The codes of a step.
 * @property {number[]} slope
 * @property {number[]} centre
 */

/**
 * Each node's own equation: see R/tree_leaf_equation.R.
 * @typedef {object} Equations
 * @property {string[][]} text
 * @property {number[]} intercept
 * @property {number[]} lower
 * @property {number[]} upper
 * @property {Terms & { fill: number[] }} terms
 */

/**
 * Terms that add up along a path: see R/tree_leaf_page.R.
 * @typedef {object} Guided
 * @property {"identity" | "log" | "logit" | "softmax"} link A logit is the
 *   event's.
 * @property {number} lower
 * @property {number} upper
 * @property {number[][]} intercepts Nodes by scores.
 * @property {number[]} shifts What priors add to each score.
 * @property {?number} threshold
 * @property {?number[][]} costs Truth by prediction.
 * @property {Terms & {
 *   kind: string[], from: number[], to: number[], score: number[]
 * }} terms
 * @property {string[][]} text Each node's intercept and terms.
 * @property {string} legend How to read them.
 * @property {Curve[]} curves
 */

/**
 * The shared terms of one predictor.
 * @typedef {object} Curve
 * @property {string} name
 * @property {string} typical The value at which its slopes are 0, if it has any.
 * @property {string[]} text
 * @property {number[]} x
 * @property {?string[]} labels Of `x`, if it holds the codes of levels.
 * @property {string[]} ends The first and last of `x`, in words.
 * @property {number[][]} effect Places by scores.
 */
