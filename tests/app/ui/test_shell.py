from deskhand.ui.page import Page


class Counting(Page):
    refreshed = 0

    def refresh(self):
        self.refreshed += 1


def test_a_page_refreshes_only_while_it_is_visible(user, shell):
    page = Counting(shell)
    shell.update_settings(theme="dark")
    assert page.refreshed == 0
    page.show()
    shell.update_settings(theme="light")
    assert page.refreshed == 2


def test_a_failed_change_is_shown(user, shell, window):
    shell.undo()
    user.settle()
    assert "nothing to undo" in user.reads(window.toast)
