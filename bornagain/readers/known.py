"""The fields and options that the readers know. Any other could change a decision, so is refused.

A name belongs here once its library's source shows that it is read rightly or changes no decision.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from bornagain.model.features import list_some
from bornagain.runtime.errors import BornAgainError

NEWEST_SCIKIT_LEARN = (1, 10)

_FIELDS = {
    "a scikit-learn tree": "max_depth node_count nodes values _sklearn_version",
    "a scikit-learn tree's nodes": """
        left_child right_child feature threshold impurity n_node_samples weighted_n_node_samples
        missing_go_to_left left_cat_bitset split_kind""",
    "HistGradientBoosting's nodes": """
        value count feature_idx num_threshold missing_go_to_left left right gain depth is_leaf
        bin_threshold is_categorical bitset_idx""",
    "XGBoost's learner": """
        attributes feature_names feature_types gradient_booster learner_model_param objective""",
    "XGBoost's parameters": "base_score boost_from_average num_class num_feature num_target",
    "XGBoost's objective": """
        name reg_loss_param softmax_multiclass_param poisson_regression_param pseudo_huber_param
        quantile_loss_param tweedie_regression_param""",
    "XGBoost's booster": "name model gbtree weight_drop",
    "XGBoost's model": "gbtree_model_param iteration_indptr tree_info trees cats weight_drop",
    "XGBoost's categories": "offsets type values",
    "XGBoost's sizes": "num_parallel_tree num_trees size_leaf_vector",
    "an XGBoost tree": """
        base_weights categories categories_nodes categories_segments categories_sizes default_left
        id leaf_child_counts left_children loss_changes parents right_children split_conditions
        split_indices split_type sum_hessian tree_param""",
    "an XGBoost tree's parameters": "num_deleted num_feature num_nodes size_leaf_vector",
    "CatBoost's model": "features_info model_info oblivious_trees trees scale_and_bias ctr_data",
    "CatBoost's features": """
        float_features categorical_features cat_features_hash ctrs text_features embedding_features
        estimated_features""",
    "a CatBoost tree": "splits leaf_values leaf_weights split left right value weight",
    "CatBoost's kinds of split": "FloatFeature OneHotFeature",
    "CatBoost's ways with NaN": "AsIs AsFalse AsTrue",
    "LightGBM's header": """
        tree version num_class num_tree_per_iteration label_index max_feature_idx objective
        average_output feature_names monotone_constraints feature_infos tree_sizes""",
    "LightGBM's objective": "sigmoid num_class sqrt",
    "a LightGBM tree": """
        Tree num_leaves num_cat split_feature split_gain threshold decision_type left_child
        right_child leaf_value leaf_weight leaf_count internal_value internal_weight internal_count
        is_linear shrinkage cat_boundaries cat_threshold""",
}
_KNOWN = {place: frozenset(names.split()) for place, names in _FIELDS.items()}

_SCIKIT_LEARN_OPTIONS = """
    alpha direction encode importance_getter ignore_implicit_zeros k method min_features_to_select
    mode n_bins n_features_to_select n_quantiles norm_order output_distribution param percentile
    prefit quantile_method score_func shuffle smooth standardize step target_type threshold
    accept_sparse add_indicator aggressive_elimination bootstrap bootstrap_features
    categorical_features categories ccp_alpha check_inverse class_weight clip constant copy
    criterion cv drop dtype early_stopping encoded_missing_value error_score estimator
    estimator_params factor feature_name_combiner feature_names_out feature_range fill_value
    func handle_unknown init interaction_cst inv_kw_args inverse_func keep_empty_features
    kw_args l2_regularization learning_rate loss max_bins max_categories max_depth max_features
    max_iter max_leaf_nodes max_resources max_samples memory min_frequency min_impurity_decrease
    min_resources min_samples_leaf min_samples_split min_weight_fraction_leaf missing_values
    monotonic_cst n_candidates n_estimators n_iter n_iter_no_change n_jobs oob_score
    param_distributions param_grid pre_dispatch quantile_range random_state refit remainder
    resource return_train_score scoring sparse_output sparse_threshold splitter steps strategy
    subsample tol transform_input transformer_weights transformers unit_variance unknown_value
    validate validation_fraction verbose verbose_feature_names_out warm_start with_centering
    ensemble estimators flatten_transform increasing method out_of_bounds pos_label quantile alpha
    response_method store_cv_results threshold thresholds voting weights
    with_mean with_scaling with_std
"""


def refuse_unknown(names: Iterable[Any], place: str) -> None:
    if unknown := [str(name)[:40] for name in names if name not in _KNOWN[place]]:
        raise _unknown(f"{list_some(unknown)} in {place}")


def refuse_new_options(title: str, version: tuple[int, ...], state: Mapping[str, Any]) -> None:
    """Refuse the options of a later scikit-learn, unless they are switched off.

    Up to the newest known version, any other attribute is the user's own, and changes nothing.
    """
    if version[:2] <= NEWEST_SCIKIT_LEARN:
        return
    known = _SCIKIT_LEARN_OPTIONS.split()
    for name, value in state.items():
        is_option = not (name.startswith("_") or name.endswith("_"))
        if is_option and name not in known and value is not None and value is not False:
            raise _unknown(f"the option {name[:40]!r} of {title}")


def _unknown(what: str) -> BornAgainError:
    return BornAgainError(
        f"bornagain does not know {what}, which could change the model's decisions. "
        "Upgrade bornagain, or train with an earlier release of the model's library."
    )
