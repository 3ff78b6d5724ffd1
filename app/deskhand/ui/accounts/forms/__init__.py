"""The form for each kind of account: the only part of the Accounts section that knows the kind.

The network libraries are slow to load, so each is imported on the thread that connects.
"""

from deskhand.ui.accounts.forms.base import AccountForm
from deskhand.ui.accounts.forms.calendar import CalendarForm, SubscriptionForm
from deskhand.ui.accounts.forms.contacts import ContactsForm
from deskhand.ui.accounts.forms.mail import MailForm
from deskhand.ui.accounts.forms.matrix import MatrixForm

FORMS: dict[str, type[AccountForm]] = {
    form.kind: form for form in (CalendarForm, ContactsForm, MailForm, MatrixForm, SubscriptionForm)
}
