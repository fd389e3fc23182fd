// One page. Whatever would open a native window, or touch the reviewer's files, is turned down.
import QtQuick
import QtWebEngine

FocusScope {
    id: tab
    required property var browser
    readonly property alias view: view
    readonly property bool asking: dialog.visible
    property bool crashed: false
    property bool leaving: false

    // A dialog holds its page still. To go elsewhere it is cancelled, as are any that follow it.
    function unblocked() {
        if (asking) {
            leaving = true;
            dialog.answer(false);
        }
        return view;
    }

    function takeKeys() {
        (asking ? dialog : view).forceActiveFocus();
    }
    function refuse(request, what) {
        request.accepted = true;
        request.dialogReject();
        browser.notify(what + " are turned off on this computer.");
    }

    anchors.fill: parent
    visible: browser.current === tab

    WebEngineView {
        id: view
        anchors.fill: parent
        focus: true
        profile: tab.browser.profile
        settings {
            focusOnNavigationEnabled: false
            localContentCanAccessFileUrls: false
            navigateOnDropEnabled: false
            pdfViewerEnabled: false
            unknownUrlSchemePolicy: WebEngineSettings.DisallowUnknownUrlSchemes
        }

        userScripts.collection: ["autofocus.js", "dragging.js"].map(name => ({
            sourceUrl: Qt.resolvedUrl(name),
            injectionPoint: WebEngineScript.DocumentCreation,
            worldId: WebEngineScript.ApplicationWorld,
            runsOnSubFrames: name === "dragging.js"
        }))

        onUrlChanged: if (tab.visible) tab.browser.showAddress()
        onLoadingChanged: load => {
            if (load.status === WebEngineView.LoadStartedStatus) {
                tab.crashed = false;
                return;
            }
            tab.leaving = false;
            if (tab.visible)
                tab.browser.loaded(load.status === WebEngineView.LoadFailedStatus
                    && load.errorDomain !== WebEngineView.HttpStatusCodeDomain ? load.errorString : "");
        }
        onRenderProcessTerminated: {
            tab.crashed = true;
            dialog.request = null;
            tab.browser.loaded("the page crashed");
        }
        onNewWindowRequested: request => tab.browser.addTab()?.view.acceptAsNewWindow(request)
        onWindowCloseRequested: tab.browser.closeTab(tab)
        onJavaScriptDialogRequested: request => {
            request.accepted = true;
            if (tab.leaving && request.type !== JavaScriptDialogRequest.DialogTypeBeforeUnload) {
                request.dialogReject();
                return;
            }
            tab.browser.select(tab);
            dialog.open(request);
            tab.browser.interrupted();
        }
        onFileDialogRequested: request => tab.refuse(request, "File pickers")
        onColorDialogRequested: request => tab.refuse(request, "Colour pickers")
        onAuthenticationDialogRequested: request => tab.refuse(request, "Browser sign-in prompts")
        onContextMenuRequested: request => request.accepted = true
        onTooltipRequested: request => request.accepted = true
        onPermissionRequested: permission => permission.deny()
        onFileSystemAccessRequested: request => request.reject()
        onWebAuthUxRequested: request => request.cancel()
        // Handling this keeps what pages print, which may be typed text, out of the log.
        onJavaScriptConsoleMessage: {}
    }
    Rectangle {
        anchors.fill: parent
        visible: tab.crashed
        color: "#f6f7fa"
        Text {
            property string role: "Text"
            property string label: text
            anchors.centerIn: parent
            text: "This page crashed. Reload it to go on."
            font.pixelSize: 20
            color: "#3c4350"
        }
    }
    PageDialog {
        id: dialog
        anchors.fill: parent
        onAnswered: view.forceActiveFocus()
    }
}
