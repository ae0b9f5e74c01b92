"""Delivery of alerts to `alerts.urls`, through Apprise."""

import logging
from collections.abc import Sequence

lazy import apprise

from hotel_rfm.config.errors import InputError
from hotel_rfm.config.urls import expand_variables
from hotel_rfm.flows.runtime.runner import logger


def send_alert(urls: Sequence[str], title: str, body: str, *, is_failure: bool) -> bool:
    """Send a plain-text failure or warning to each of `urls`, and return whether all deliveries succeeded.

    `${NAME}` in a URL is expanded from the environment. An unset variable, an invalid URL or a failed delivery is
    logged as a warning and not raised. The warning identifies the URL by its position, because URLs contain tokens.
    Apprise's own logger is disabled.
    """
    logging.getLogger("apprise").disabled = True  # its log records quote the URLs
    notify_type = apprise.NotifyType.FAILURE if is_failure else apprise.NotifyType.WARNING
    delivered_count = 0
    for entry_number, url in enumerate(urls, 1):
        try:
            notifier = apprise.Apprise(expand_variables(url))
        except InputError as error:
            logger.warning("No alert was sent to entry %d of alerts.urls. %s", entry_number, error)
            continue
        if len(notifier) and notifier.notify(body, title, notify_type, body_format=apprise.NotifyFormat.TEXT):
            delivered_count += 1
        else:
            cause = "the delivery failed" if len(notifier) else "it is not a valid Apprise URL"
            logger.warning("No alert was sent to entry %d of alerts.urls: %s.", entry_number, cause)
    return delivered_count == len(urls)
