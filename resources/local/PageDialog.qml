// A page's alert, confirm or prompt. It waits without blocking, so other sessions go on.
import QtQuick
import QtWebEngine

FocusScope {
    id: dialog
    property var request: null
    readonly property bool prompts: !!request && request.type === JavaScriptDialogRequest.DialogTypePrompt
    readonly property bool leaves: !!request && request.type === JavaScriptDialogRequest.DialogTypeBeforeUnload
    signal answered

    function open(asked) {
        request = asked;
        reply.value = asked.defaultText;
        if (prompts)
            reply.edit();
        else
            box.forceActiveFocus();
    }
    function answer(agreed) {
        const asked = request;
        request = null;
        answered();
        if (agreed)
            asked.dialogAccept(reply.value);
        else
            asked.dialogReject();
    }

    visible: !!request
    Keys.onReturnPressed: answer(true)
    Keys.onEscapePressed: answer(false)

    Rectangle { anchors.fill: parent; color: "#59101828" }
    MouseArea {
        anchors.fill: parent
        acceptedButtons: Qt.AllButtons
        hoverEnabled: true
        onWheel: wheel => wheel.accepted = true
    }
    Rectangle {
        id: box
        property string role: "Window"
        property string label: !dialog.request ? ""
            : dialog.leaves ? "Leave this site?"
            : (String(dialog.request.securityOrigin).split("/")[2] || "This page") + " says"
        anchors.horizontalCenter: parent.horizontalCenter
        y: 24
        width: 480
        height: rows.height + 44
        radius: 12

        Column {
            id: rows
            x: 22
            y: 22
            width: parent.width - 44
            spacing: 14
            Text {
                width: parent.width
                text: box.label
                textFormat: Text.PlainText
                elide: Text.ElideLeft
                font { pixelSize: 16; bold: true }
                color: "#1c2330"
            }
            Text {
                property string role: "Text"
                property string label: text
                width: parent.width
                text: dialog.leaves ? "Changes you made may not be saved." : dialog.request?.message ?? ""
                textFormat: Text.PlainText
                wrapMode: Text.Wrap
                maximumLineCount: 24
                elide: Text.ElideRight
                font.pixelSize: 14
                color: "#3c4350"
            }
            Field {
                id: reply
                label: "Answer"
                visible: dialog.prompts
                width: parent.width
                onCancelled: dialog.answer(false)
            }
            Row {
                anchors.right: parent.right
                spacing: 8
                Control { label: dialog.leaves ? "Leave" : "OK"; primary: true; onPressed: dialog.answer(true) }
                Control {
                    label: "Cancel"
                    visible: dialog.request?.type !== JavaScriptDialogRequest.DialogTypeAlert
                    onPressed: dialog.answer(false)
                }
            }
        }
    }
}
