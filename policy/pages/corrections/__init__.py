"""Mends the network's labels where they contradict each other, or what the crawl found out."""

from policy.pages.corrections import buying, captions, controls, counting, forms, groups, names, recall, ways
from policy.pages.corrections.draft import Draft
from policy.pages.directory import Directory
from policy.pages.reading import Labels
from worker.page import Page

_IN_ORDER = (
    buying.doubt_warnings,
    controls.doubt_dismissal,
    controls.find_dismissal,
    controls.find_refusal_of_extras,
    controls.find_showtimes,
    captions.complete_times,
    controls.open_runs_of_times,
    forms.settle_pickers,
    forms.settle_booking_forms,
    counting.doubt_numbered_steps,
    counting.find_count,
    counting.complete_radios,
    counting.move_count_off_other_fields,
    counting.find_stepper,
    buying.settle_controls,
    buying.settle_code,
    forms.label_date_fields,
    captions.label_calendars,
    ways.tell_lists_from_names,
    names.follow_peers,
    names.doubt_sentences,
    names.doubt_site_words,
    names.doubt_breadcrumbs,
    names.label_places_of_times,
    names.swap_films_named_after_the_site,
    groups.name_cards,
    groups.name_columns,
    names.prefer_separate_city,
    recall.recall_names,
    recall.recall_leading_names,
    recall.recall_shortened_theatres,
    recall.recall_titles_with_suffixes,
    recall.keep_to_the_title,
    groups.name_groups_of_showtimes,
    groups.name_lines_of_showtimes,
    names.label_title_suffixes,
    captions.label_captioned_facts,
    captions.label_short_plot,
    captions.label_selects,
    captions.complete_days,
    captions.doubt_odd_formats,
    controls.find_booking_controls,
    controls.find_booking_titles,
    controls.find_apply,
    controls.find_next_page,
    ways.find_later_days,
    ways.open_on_no_day,
    ways.recall_signposts,
    ways.lead_on_to_showtimes,
)


def corrected(page: Page, labels: Labels, directory: Directory) -> Labels:
    draft = Draft(page, labels, directory)
    for mend in _IN_ORDER:
        mend(draft)
    return tuple(draft.labels)
